#include "ui/panels/totals_table.h"

#include <QGridLayout>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {

TotalsTable::TotalsTable() : caveat_(new ElidedLabel("muted", Qt::ElideRight)) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  grid->setHorizontalSpacing(6);
  grid->setVerticalSpacing(3);
  grid->setColumnStretch(0, 1);
  file_ = add_line(grid, tr("File size"), "file_size");
  weights_ = add_line(grid, tr("Weight memory"), "weight_memory");
  nodes_ = add_line(grid, tr("Nodes"), "nodes");
  grid->addWidget(caveat_, grid->rowCount(), 0, 1, -1);
  clear();
}

TotalsTable::Line TotalsTable::add_line(QGridLayout* grid, const QString& title,
                                        const QString& name) {
  const int row = grid->rowCount();
  const Line line{make_label(), make_label("→", "muted"), make_label(), make_label()};
  line.after->setObjectName(name + "_after");
  auto* heading = new ElidedLabel("muted", Qt::ElideRight);
  heading->setText(title);
  grid->addWidget(heading, row, 0);
  for (int column = 1; QLabel * label : {line.before, line.arrow, line.after, line.change}) {
    grid->addWidget(label, row, column++, Qt::AlignRight);
  }
  return line;
}

void TotalsTable::Line::set(uint64_t from, uint64_t to, bool is_size) const {
  for (const auto& [label, amount] : {std::pair(before, from), std::pair(after, to)}) {
    label->setText(is_size ? size_text(amount) : count_text(amount));
    label->setToolTip(is_size ? exact_size_text(amount) : QString());
  }
  change->setText(change_text(from, to));
  set_style_property(change, "role", to < from ? "good" : "muted");
}

void TotalsTable::show_totals(const Totals& before, const Totals& after) {
  file_.set(before.file_bytes, after.file_bytes, true);
  weights_.set(before.weight_bytes, after.weight_bytes, true);
  nodes_.set(before.nodes, after.nodes, false);
  caveat_->setText(tr("A runtime may rebuild %1 in memory.").arg(size_text(after.rebuilt_bytes)));
  caveat_->setToolTip(
      tr("Weights that are derived from others are not in the file, but a runtime "
         "may compute them when it loads the model."));
  caveat_->setVisible(after.rebuilt_bytes > 0);
}

void TotalsTable::clear() {
  for (const Line* line : {&file_, &weights_, &nodes_}) {
    for (QLabel* label : {line->before, line->after}) {
      label->setText("–");
      label->setToolTip({});
    }
    line->change->clear();
  }
  caveat_->hide();
}

}  // namespace tare::ui
