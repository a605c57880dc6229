#include "ui/panels/pass_options.h"

#include <QComboBox>
#include <QFormLayout>

#include "core/pipeline/registry.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {

PassOptions::PassOptions(Optimizer& optimizer) : optimizer_(optimizer) {
  auto* form = new QFormLayout(this);
  form->setContentsMargins({});
  form->setVerticalSpacing(4);
  std::vector<const Pass*> owners;
  for (const Pass* pass : all_passes()) {
    for (const PassOption& option : pass->options) {
      const std::string key = std::string(pass->name) + '.' + std::string(option.name);
      QWidget* field = make_field(key, option);
      field->setObjectName(display(key));
      field->setAccessibleName(display(key));
      field->setToolTip(plain_tooltip(sentence(display(option.summary))));
      form->addRow(make_label(display(key), "muted"), field);
      owners.push_back(pass);
    }
  }
  const auto show_those_that_run = [this, form, owners] {
    for (int row = 0; const Pass* pass : owners) form->setRowVisible(row++, optimizer_.runs(pass));
    setHidden(
        std::ranges::none_of(owners, [&](const Pass* pass) { return optimizer_.runs(pass); }));
  };
  connect(&optimizer, &Optimizer::changed, this, show_those_that_run);
  hide();
}

QWidget* PassOptions::make_field(const std::string& key, const PassOption& option) {
  if (option.kind == PassOption::Kind::choice) {
    auto* choice = new QComboBox;
    choice->addItems(display(option.choices).split(','));
    choice->setCurrentText(display(option.default_value));
    connect(choice, &QComboBox::currentTextChanged, this,
            [this, key](const QString& text) { optimizer_.set_option(key, text.toStdString()); });
    return choice;
  }
  auto* field = new QLineEdit;
  field->setPlaceholderText(display(option.default_value));
  connect(field, &QLineEdit::textChanged, this, [this, key](const QString& text) {
    optimizer_.set_option(key, text.trimmed().toStdString());
  });
  return field;
}

}  // namespace tare::ui
