#include <QCoreApplication>
#include <QLineEdit>

#include "core/edits/hand_edits.h"
#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/panels/edits/edit_dialog.h"
#include "ui/panels/edits/edit_dialogs.h"

namespace tare::ui {
namespace {

class RenameDialog : public EditDialog {
  Q_DECLARE_TR_FUNCTIONS(RenameDialog)

 public:
  RenameDialog(QWidget* parent, Document& document, const Selection& subject)
      : EditDialog(parent, document, tr("Rename"), tr("Rename")), subject_(subject) {
    const auto* value = std::get_if<ValueId>(&subject);
    old_name_ = value ? model().value(*value).name : model().node(std::get<NodeId>(subject)).name;
    name_ = add_field(tr("&Name"), old_name_, "name");
    name_->selectAll();
    if (value && is_interface(model().value(*value))) {
      add_note(tr("Programs that run the model use this name, and will need the new one."));
    }
  }

 private:
  static bool is_interface(const Value& value) {
    return value.graph == main_graph && (value.is_input || value.is_output());
  }

  HandEdit edit() const override {
    const std::string name = typed(name_->text(), old_name_);
    if (const auto* value = std::get_if<ValueId>(&subject_)) {
      return {tr("Rename %1 to %2").arg(display(old_name_), display(name)),
              [id = *value, name](const Snapshot& base, Progress&) {
                return rename_value(base, id, name);
              }};
    }
    const NodeId node = std::get<NodeId>(subject_);
    return {
        tr("Rename %1 to %2").arg(display(node_label(model(), node)), display(name)),
        [node, name](const Snapshot& base, Progress&) { return rename_node(base, node, name); }};
  }

  Selection subject_;
  std::string old_name_;
  QLineEdit* name_;
};

}  // namespace

void ask_to_rename(QWidget* parent, Document& document, const Selection& subject) {
  (new RenameDialog(parent, document, subject))->open();
}

}  // namespace tare::ui
