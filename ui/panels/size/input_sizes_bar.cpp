#include "ui/panels/size/input_sizes_bar.h"

#include <QRegularExpressionValidator>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {

InputSizesBar::InputSizesBar(Costs& costs) : costs_(costs) {
  setWidgetResizable(true);
  setFocusPolicy(Qt::NoFocus);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setFixedHeight(fontMetrics().height() + 26);
  fill_with_surface(viewport());
  connect(&costs, &Costs::changed, this, &InputSizesBar::follow_costs);
}

void InputSizesBar::follow_costs() {
  const EstimatePtr& estimate = costs_.now();
  // After a failure the fields stay, since other sizes may cure it.
  if (!estimate && !costs_.failure()) filled_ = false;
  if (!estimate || std::exchange(filled_, true)) return;

  auto* content = new QWidget;
  fill_with_surface(content);
  QHBoxLayout* row = make_row(content, {0, 2, 0, 0}, 6);
  row->addWidget(make_label(
      estimate->sizes.empty() ? tr("Every input has a fixed shape.") : tr("Input sizes"), "muted"));
  for (const auto& [dimension, size] : estimate->sizes) {
    QLabel* label = make_label(fontMetrics().elidedText(display(dimension), Qt::ElideMiddle, 200));
    label->setToolTip(plain_tooltip(display(dimension)));
    row->addSpacing(6);
    row->addWidget(label);
    row->addWidget(make_field(dimension, size));
  }
  row->addStretch();
  setWidget(content);
}

QWidget* InputSizesBar::make_field(const std::string& dimension, int64_t size) {
  auto* field = new QLineEdit(QString::number(size));
  field->setObjectName("input_size");
  field->setAccessibleName(display(dimension));
  field->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,9}"), field));
  field->setFixedWidth(8 * fontMetrics().horizontalAdvance('0'));
  field->setAlignment(Qt::AlignRight);
  field->setPlaceholderText(field->text());
  connect(field, &QLineEdit::textEdited, this, [this, dimension, size](const QString& text) {
    costs_.choose_size(dimension, text.isEmpty() ? size : text.toLongLong());
  });
  return field;
}

}  // namespace tare::ui
