#include "ui/panels/duplicates_page.h"

#include "ui/common/row_view.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/duplicates_model.h"

namespace tare::ui {

DuplicatesPage::DuplicatesPage(Document& document, DuplicateScan& scan, Optimizer& optimizer)
    : scan_(scan),
      model_(new DuplicatesModel(optimizer, this)),
      headline_(new ElidedLabel("", Qt::ElideRight)),
      detail_(new ElidedLabel("muted", Qt::ElideRight)),
      states_(new StateStack(make_content(document))) {
  fill_with_surface(this);
  make_column(this)->addWidget(states_);
  connect(&scan, &DuplicateScan::changed, this, &DuplicatesPage::follow_scan);
  connect(states_, &StateStack::retry_requested, &scan, &DuplicateScan::restart);
}

QWidget* DuplicatesPage::make_content(Document& document) {
  headline_->setObjectName("duplicates_headline");
  scale_font(headline_, 1.35);
  QLineEdit* filter = make_filter(tr("Filter duplicates"));
  filter->setFixedWidth(200);
  connect(filter, &QLineEdit::textChanged, model_, &DuplicatesModel::set_filter);

  auto* view = new RowView(model_, tr("Duplicates"));
  view->setObjectName("duplicates");
  view->watch_filter(filter);
  view->set_column_widths({0, 14, 23, 7, 10});
  view->sortByColumn(DuplicatesModel::wasted_field, Qt::DescendingOrder);
  view->setSortingEnabled(true);
  // A group opens to show its copies, and a copy leads to the graph.
  connect(view, &RowView::chosen, this, [this, view, &document](const QModelIndex& index) {
    if (index.parent().isValid()) {
      document.reveal(model_->value_at(index));
    } else {
      view->expand(index.siblingAtColumn(0));
      document.select(model_->value_at(index));
    }
  });

  auto* content = new QWidget;
  QHBoxLayout* top = make_row(nullptr, {14, 12, 12, 2}, 12);
  top->addWidget(headline_, 1);
  top->addWidget(filter);
  detail_->setContentsMargins(14, 0, 12, 10);
  QVBoxLayout* column = make_column(content);
  column->addLayout(top);
  column->addWidget(detail_);
  column->addWidget(view, 1);
  return content;
}

void DuplicatesPage::follow_scan() {
  const std::shared_ptr<const Copies>& copies = scan_.result();
  model_->set_copies(copies);
  if (const auto& failure = scan_.failure(); failure && failure->cancelled) {
    states_->show_message(tr("The search was cancelled"), {}, true);
  } else if (failure) {
    states_->show_message(tr("Could not look for duplicates"), sentence(failure->message), true);
  } else if (!copies) {
    states_->show_message(tr("Looking for duplicates…"));
  } else if (copies->groups.empty()) {
    states_->show_message(tr("No duplicates"), tr("Every weight is stored once."));
  } else {
    show_totals(*copies);
  }
}

void DuplicatesPage::show_totals(const Copies& copies) {
  const uint64_t wasted = copies.equal_bytes + copies.transposed_bytes;
  headline_->setText(tr("%1 of values are stored more than once").arg(size_text(wasted)));
  headline_->setToolTip(exact_size_text(wasted));
  const QString amounts =
      copies.transposed_bytes == 0
          ? counted_text(copies.groups.size(), tr("%1 group of equal weights."),
                         tr("%1 groups of equal weights."))
          : tr("%1 in equal copies and %2 in transposed ones.")
                .arg(size_text(copies.equal_bytes), size_text(copies.transposed_bytes));
  detail_->setText(amounts + ' ' +
                   tr("Their names and nodes go with them. Untick what should stay as it is."));
  states_->show_content();
}

}  // namespace tare::ui
