#include "ui/panels/change_table.h"

#include <QGridLayout>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {

ChangeTable::ChangeTable() : grid_(new QGridLayout(this)) {
  grid_->setContentsMargins({});
  grid_->setHorizontalSpacing(6);
  grid_->setVerticalSpacing(3);
  grid_->setColumnStretch(0, 1);
}

ChangeTable::Line ChangeTable::add_line(const QString& title, const QString& name, bool is_size) {
  const int row = grid_->rowCount();
  const Line line{new ElidedLabel("muted", Qt::ElideRight),
                  make_label(),
                  make_label("→", "muted"),
                  make_label(),
                  make_label(),
                  is_size};
  line.title->setText(title);
  line.before->setObjectName(name + "_before");
  line.after->setObjectName(name + "_after");
  grid_->addWidget(line.title, row, 0);
  for (int column = 1; QLabel * label : {line.before, line.arrow, line.after, line.change}) {
    grid_->addWidget(label, row, column++, Qt::AlignRight);
  }
  line.set({}, {});
  return line;
}

void ChangeTable::add_note(QWidget* note) {
  grid_->addWidget(note, grid_->rowCount(), 0, 1, -1);
}

void ChangeTable::Line::set(std::optional<uint64_t> from, std::optional<uint64_t> to,
                            bool are_lower_bounds) const {
  if (are_lower_bounds && from == 0U) from.reset();
  if (are_lower_bounds && to == 0U) to.reset();
  const QString sign = are_lower_bounds ? "≥\u00a0" : "";
  for (const auto& [label, amount] : {std::pair(before, from), std::pair(after, to)}) {
    label->setText(amount ? sign + (is_size ? size_text(*amount) : count_text(*amount))
                          : QString("–"));
    label->setToolTip(amount && is_size ? sign + exact_size_text(*amount) : QString());
  }
  change->setText(from && to ? change_text(*from, *to) : QString());
  const bool is_worth_noting = from && to && *to < *from - *from / 1000;
  set_style_property(change, "role", is_worth_noting ? "good" : "muted");
}

void ChangeTable::Line::set_compared(bool compared) const {
  for (QLabel* label : {arrow, after, change}) label->setVisible(compared);
}

}  // namespace tare::ui
