#include "ui/panels/preset_list.h"

#include <QComboBox>

#include "core/pipeline/registry.h"
#include "ui/common/text.h"
#include "ui/document/pass_text.h"

namespace tare::ui {

void list_presets(QComboBox& choice) {
  for (const Preset& preset : all_presets()) {
    choice.addItem(preset_label(preset));
    choice.setItemData(choice.count() - 1, plain_tooltip(registry_text(preset.promise)),
                       Qt::ToolTipRole);
  }
}

}  // namespace tare::ui
