#include "ui/panels/measure/inputs_text.h"

#include <QDir>

#include "ui/common/text.h"

namespace tare::ui {

QString assignments_text(const InputSizes& sizes) {
  QStringList parts;
  for (const auto& [name, size] : sizes) parts << display(name) + '=' + QString::number(size);
  return parts.join(", ");
}

QString inputs_summary(const RunInputs& inputs) {
  if (inputs.failure()) return sentence(display(inputs.failure()->message.toStdString()));
  if (inputs.reading() && !inputs.choice().source.isEmpty())
    return RunInputs::tr("Reading the samples…");
  QStringList parts{inputs.choice().source.isEmpty()
                        ? RunInputs::tr("Generated")
                        : counted_text(inputs.found().samples, RunInputs::tr("%1 sample"),
                                       RunInputs::tr("%1 samples")) +
                              ' ' +
                              RunInputs::tr("in %1").arg(
                                  file_name(to_path(QDir::cleanPath(inputs.choice().source))))};
  if (!inputs.found().sizes.empty()) parts << assignments_text(inputs.found().sizes);
  return parts.join(", ");
}

}  // namespace tare::ui
