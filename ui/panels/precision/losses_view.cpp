#include "ui/panels/precision/losses_view.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSplitter>

#include "ui/common/row_view.h"
#include "ui/common/widgets.h"
#include "ui/models/losses_model.h"
#include "ui/panels/precision/error_chart.h"
#include "ui/panels/precision/threshold_pane.h"

namespace tare::ui {

LossesView::LossesView(Document& document, Optimizer& optimizer)
    : document_(document),
      model_(new LossesModel(optimizer, this)),
      table_(new RowView(model_, tr("Error and saving of each weight"))),
      chart_(new ErrorChart),
      caption_(new ElidedLabel("muted", Qt::ElideRight)),
      threshold_(new ThresholdPane(document.jobs())),
      charts_(make_charts()) {
  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(charts_);
  splitter->addWidget(make_table());
  splitter->setSizes({4200, 5800});
  make_column(this)->addWidget(splitter);

  connect(table_, &RowView::doubleClicked, this, [this](const QModelIndex& index) {
    // In the first column, it may be two quick clicks on the tick box.
    if (index.column() > 0) reveal_current();
  });
  connect(chart_, &SizeChart::activated, this, &LossesView::reveal_current);
  connect(chart_, &SizeChart::picked, this, [this](size_t item) {
    make_current([&](const LossRow& row) { return &row == chart_->row_at(item); });
  });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          &LossesView::follow_current);
  connect(model_, &LossesModel::modelReset, this, &LossesView::follow_rows);
  connect(&document, &Document::selection_changed, this, &LossesView::follow_selection);
}

QWidget* LossesView::make_charts() {
  caption_->setContentsMargins(14, 0, 12, 0);
  auto* scatter = new QWidget;
  QVBoxLayout* column = make_column(scatter);
  column->addWidget(caption_);
  column->addWidget(chart_, 1);

  auto* charts = new QWidget;
  fill_with_surface(charts);
  QHBoxLayout* row = make_row(charts, {0, 0, 0, 4});
  for (QWidget* chart : std::array<QWidget*, 2>{scatter, threshold_}) {
    chart->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->addWidget(chart, 1);
  }
  return charts;
}

QWidget* LossesView::make_table() {
  table_->setObjectName("losses");
  table_->setRootIsDecorated(false);
  table_->set_column_widths({0, 0, 10, 12, 11, 11, 11, 9, 11, 0});
  table_->sortByColumn(LossesModel::error_field, Qt::DescendingOrder);
  table_->setSortingEnabled(true);
  table_->installEventFilter(this);

  QLineEdit* filter = make_filter(tr("Filter weights"));
  filter->setObjectName("losses_filter");
  filter->setMaximumWidth(200);
  table_->watch_filter(filter);
  connect(filter, &QLineEdit::textChanged, model_, &LossesModel::set_filter);
  auto* hint = new ElidedLabel("muted", Qt::ElideRight);
  hint->setText(tr("Untick a weight to leave it as it is."));

  auto* content = new QWidget;
  fill_with_surface(content);
  QHBoxLayout* top = make_row(nullptr, {4, 6, 12, 4}, 6);
  top->addWidget(hint, 1);
  top->addWidget(filter);
  QVBoxLayout* column = make_column(content, {10, 0, 0, 0});
  column->addLayout(top);
  column->addWidget(table_, 1);
  for (const bool ticked : {true, false}) {
    auto* button = new QPushButton(ticked ? tr("Tick All") : tr("Untick All"));
    button->setObjectName(ticked ? "tick_losses" : "untick_losses");
    button->setProperty("compact", true);
    button->setToolTip(tr("All rows that match the filter"));
    connect(button, &QPushButton::clicked, this,
            [this, ticked] { model_->set_all_ticked(ticked); });
    top->addWidget(button);
  }
  return content;
}

void LossesView::show_losses(const PreviewPtr& preview, const Pass* pass) {
  if (preview == model_->preview() && pass == model_->pass()) return;
  const int scrolled = pass == model_->pass() ? table_->verticalScrollBar()->value() : 0;
  model_->set_preview(preview, pass);
  charts_->setVisible(has_loss([](const LossRow& row) { return row.figures.has_value(); }));
  choose_columns();
  table_->doItemsLayout();
  table_->verticalScrollBar()->setValue(scrolled);
}

bool LossesView::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  if (key != Qt::Key_Return && key != Qt::Key_Enter) return false;
  reveal_current();
  return true;
}

void LossesView::reveal_current() {
  if (const LossRow* row = current_row()) document_.reveal(row->place);
}

/// Among all weights of the shown pass, whatever the filter leaves.
bool LossesView::has_loss(const std::function<bool(const LossRow&)>& matches) const {
  return model_->preview() &&
         std::ranges::any_of(model_->preview()->losses, [&](const LossRow& row) {
           return row.pass == model_->pass() && matches(row);
         });
}

/// Clipping and zeroing change some values a lot, and the others all values a little.
void LossesView::choose_columns() {
  const LossKind kind = model_->pass() ? model_->pass()->loss_kind : LossKind::rounds_all;
  const bool clips = kind == LossKind::clips_extremes;
  const bool zeroes = kind == LossKind::zeroes_smallest;
  const bool saves = has_loss([](const LossRow& row) { return row.saved_bytes != 0; });
  table_->setColumnHidden(LossesModel::saving_field, !saves);
  table_->setColumnHidden(LossesModel::changed_field, !clips && !zeroes);
  table_->setColumnHidden(LossesModel::lowest_field, !clips);
  table_->setColumnHidden(LossesModel::highest_field, !clips);
  const bool has_exceptions = model_->has_exceptions();
  table_->setColumnHidden(LossesModel::reason_field, !has_exceptions);
  table_->setColumnHidden(LossesModel::largest_error_field, clips || zeroes || has_exceptions);
  threshold_->setVisible(zeroes);
}

void LossesView::follow_rows() {
  chart_->set_rows(model_->preview(), model_->rows());
  caption_->setText(chart_->shows_savings() ? tr("Error by saving. A cross is unticked.")
                                            : tr("Error by size. A cross is unticked."));
  const QScopedValueRollback guard(restoring_, true);
  make_current([weight = current_weight_](const LossRow& row) {
    return row.change->graph == weight.first && row.change->name == weight.second;
  });
  follow_selection();
  follow_current();
}

const LossRow* LossesView::current_row() const {
  const QModelIndex index = table_->currentIndex();
  return index.isValid() ? model_->rows()[index.row()] : nullptr;
}

void LossesView::make_current(const std::function<bool(const LossRow&)>& matches) {
  const std::vector<const LossRow*>& rows = model_->rows();
  const auto found = std::ranges::find_if(rows, [&](const LossRow* row) { return matches(*row); });
  if (found != rows.end())
    table_->setCurrentIndex(model_->index(static_cast<int>(found - rows.begin()), 0));
}

void LossesView::follow_current() {
  const LossRow* row = current_row();
  chart_->mark(row);
  if (const PreviewPtr& preview = model_->preview()) {
    const LossRow* first = model_->rows().empty() ? nullptr : model_->rows().front();
    threshold_->show_row(row ? row : first);
  } else {
    threshold_->set_tensor(nullptr);
  }
  if (!row) return;
  current_weight_ = {row->change->graph, row->change->name};
  if (!restoring_) document_.select(row->place);
}

void LossesView::follow_selection() {
  const Selection& selection = document_.selection();
  const LossRow* current = current_row();
  if (selection == Selection() || (current && current->place == selection)) return;
  const QScopedValueRollback guard(restoring_, true);
  make_current([&](const LossRow& row) { return row.place == selection; });
}

}  // namespace tare::ui
