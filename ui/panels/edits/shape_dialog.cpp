#include <QCoreApplication>
#include <QLineEdit>

#include "core/edits/hand_edits.h"
#include "ui/common/text.h"
#include "ui/panels/edits/edit_dialog.h"
#include "ui/panels/edits/edit_dialogs.h"

namespace tare::ui {
namespace {

class ShapeDialog : public EditDialog {
  Q_DECLARE_TR_FUNCTIONS(ShapeDialog)

 public:
  ShapeDialog(QWidget* parent, Document& document, ValueId input)
      : EditDialog(parent, document, tr("Set Input Shape"), tr("Set Shape")), input_(input) {
    add_note(display(model().value(input).name), "heading");
    for (const Dim& dim : *model().value(input).type->shape) {
      const size_t axis = axes_.size();
      const std::string text = dim.size ? std::to_string(*dim.size) : dim.symbol;
      QLineEdit* field = add_field(tr("Axis %1").arg(axis), text, QString("axis_%1").arg(axis));
      field->setPlaceholderText(tr("any size"));
      field->selectAll();
      axes_.push_back({field, text});
    }
    add_note(
        tr("A number fixes the axis, and a name or nothing frees it. Axes that share a name "
           "change together, in all inputs and outputs."));
  }

 private:
  struct Axis {
    QLineEdit* field;
    std::string original;
  };

  HandEdit edit() const override {
    std::vector<std::pair<size_t, std::string>> changed;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      const std::string text = typed(axes_[axis].field->text(), axes_[axis].original);
      if (text != axes_[axis].original) changed.emplace_back(axis, text);
    }
    return {tr("Set the shape of %1").arg(display(model().value(input_).name)),
            [input = input_, changed](const Snapshot& base, Progress& progress) {
              Edit result{base};
              for (const auto& [axis, text] : changed) {
                result = set_input_dimension(result.model, input, axis, text, progress);
              }
              return result;
            }};
  }

  ValueId input_;
  std::vector<Axis> axes_;
};

}  // namespace

void ask_for_input_shape(QWidget* parent, Document& document, ValueId input) {
  (new ShapeDialog(parent, document, input))->open();
}

}  // namespace tare::ui
