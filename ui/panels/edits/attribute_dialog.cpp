#include <QComboBox>
#include <QCoreApplication>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include "core/edits/hand_edits.h"
#include "core/ir/queries.h"
#include "core/onnx/schemas.h"
#include "ui/common/text.h"
#include "ui/panels/edits/edit_dialog.h"
#include "ui/panels/edits/edit_dialogs.h"

namespace tare::ui {
namespace {

const AttributeSchema* attribute_schema(const Model& model, NodeId node, const std::string& name) {
  const OperatorSchema* schema = find_schema(model, node);
  if (!schema) return nullptr;
  const auto found = std::ranges::find(schema->attributes, name, &AttributeSchema::name);
  return found == schema->attributes.end() ? nullptr : &*found;
}

class AttributeDialog : public EditDialog {
  Q_DECLARE_TR_FUNCTIONS(AttributeDialog)

 public:
  AttributeDialog(QWidget* parent, Document& document, NodeId node, const std::string& first)
      : EditDialog(parent, document, tr("Edit Attribute"), tr("Set")),
        node_(node),
        names_(editable_attributes(model(), node)) {
    add_note(display(node_label(model(), node)), "heading");
    choice_->setObjectName("attribute");
    for (const std::string& name : names_) {
      choice_->addItem(display(name));
      if (name == first) choice_->setCurrentIndex(choice_->count() - 1);
    }
    form().addRow(tr("&Attribute"), choice_);
    value_ = add_field(tr("&Value"), {}, "value");
    doc_ = add_note({});
    connect(choice_, &QComboBox::currentIndexChanged, this, &AttributeDialog::show_choice);
    show_choice();
    value_->setFocus();
  }

 private:
  const std::string& chosen() const { return names_[choice_->currentIndex()]; }

  void show_choice() {
    const Attribute* attribute = model().node(node_).attribute(chosen());
    const AttributeSchema* schema = attribute_schema(model(), node_, chosen());
    original_ = attribute ? *editable_text(*attribute) : "";
    value_->setText(QString::fromStdString(original_));
    value_->selectAll();
    value_->setPlaceholderText(schema && !schema->default_value.empty()
                                   ? tr("%1 by default").arg(display(schema->default_value))
                                   : QString());
    doc_->setText(schema ? QString::fromStdString(schema->doc).simplified() : QString());
    if (isVisible()) grow_to_fit();
  }

  HandEdit edit() const override {
    const std::string text = typed(value_->text(), original_);
    return {tr("Set %1 of %2").arg(display(chosen()), display(node_label(model(), node_))),
            [node = node_, name = chosen(), text, untouched = text == original_](
                const Snapshot& base, Progress& progress) {
              return untouched ? Edit{base} : set_attribute(base, node, name, text, progress);
            }};
  }

  NodeId node_;
  std::vector<std::string> names_;
  std::string original_;
  QComboBox* choice_ = new QComboBox;
  QLineEdit* value_;
  QLabel* doc_;
};

}  // namespace

std::vector<std::string> editable_attributes(const Model& model, NodeId node) {
  std::vector<std::string> names;
  for (const Attribute& attribute : model.node(node).attributes) {
    if (editable_text(attribute)) names.push_back(attribute.name);
  }
  const OperatorSchema* schema = find_schema(model, node);
  if (!schema) return names;
  for (const AttributeSchema& known : schema->attributes) {
    if (!model.node(node).attribute(known.name) && editable_text({.kind = known.kind})) {
      names.push_back(known.name);
    }
  }
  return names;
}

void ask_for_attribute(QWidget* parent, Document& document, NodeId node, const std::string& name) {
  (new AttributeDialog(parent, document, node, name))->open();
}

}  // namespace tare::ui
