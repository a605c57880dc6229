#include "ui/panels/weights/weights_page.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>

#include "core/io/write/report_file.h"
#include "ui/common/icons.h"
#include "ui/common/question.h"
#include "ui/common/row_view.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/weights_model.h"
#include "ui/panels/failure_notice.h"
#include "ui/panels/size/size_page.h"

namespace tare::ui {

WeightsPage::WeightsPage(Document& document, SizeAnalysis& analysis)
    : document_(document),
      analysis_(analysis),
      export_job_(document.jobs(), tr("Exporting the table")),
      export_(new QAction(icon("export"), tr("Export the Weights &Table…"), this)),
      model_(new WeightsModel(document.jobs(), this)),
      view_(new RowView(model_, tr("Weights"))),
      headline_(new ElidedLabel("", Qt::ElideRight)),
      states_(new StateStack(make_content())) {
  fill_with_surface(this);
  make_column(this)->addWidget(states_);
  set_up_view();
  connect(&analysis, &SizeAnalysis::changed, this, &WeightsPage::refresh);
  connect(model_, &WeightsModel::modelReset, this, &WeightsPage::show_listing);
  connect(&document, &Document::selection_changed, this, &WeightsPage::follow_selection);
  connect(states_, &StateStack::retry_requested, this, [this] {
    if (model_->listing().failure) return model_->arrange();
    analysis_.retry();
  });
}

QWidget* WeightsPage::make_content() {
  headline_->setObjectName("weights_headline");
  scale_font(headline_, 1.35);
  QLineEdit* filter = make_filter(tr("Filter weights"));
  filter->setObjectName("weights_filter");
  filter->setToolTip(tr("Words to find in the name, type, shape, status or layer"));
  filter->setFixedWidth(200);
  view_->watch_filter(filter);
  connect(filter, &QLineEdit::textChanged, model_, &WeightsModel::set_filter);
  export_->setObjectName("export_table");
  export_->setToolTip(tr("Write the rows that the Weights tab shows to a CSV file"));
  export_->setEnabled(false);
  connect(export_, &QAction::triggered, this, &WeightsPage::ask_and_export);
  QPushButton* export_button = make_button(export_, tr("Export CSV…"));
  export_button->setIcon(export_->icon());
  export_button->setObjectName("export_weights");

  auto* content = new QWidget;
  QHBoxLayout* top = make_row(nullptr, {14, 12, 12, 8}, 8);
  top->addWidget(headline_, 1);
  top->addWidget(filter);
  top->addWidget(export_button);
  QHBoxLayout* table = make_row(nullptr, {10, 0, 0, 0});
  table->addWidget(view_);
  QVBoxLayout* column = make_column(content);
  column->addLayout(top);
  column->addLayout(table, 1);
  return content;
}

void WeightsPage::set_up_view() {
  view_->setObjectName("weights");
  view_->setRootIsDecorated(false);
  view_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  view_->set_column_widths({0, 19, 8, 13, 11, 12, 10});
  view_->sortByColumn(static_cast<int>(WeightColumn::bytes), Qt::DescendingOrder);
  view_->setSortingEnabled(true);
  view_->installEventFilter(this);
  view_->setContextMenuPolicy(Qt::ActionsContextMenu);
  view_->addAction(tr("Show in &Graph"), this, &WeightsPage::reveal_current)
      ->setToolTip(tr("Go to the node that reads this weight"));
  view_->addAction(tr("&Copy Rows"), this, &WeightsPage::copy_rows)
      ->setToolTip(tr("Copy the selected rows as a table"));
  view_->addAction(tr("Copy &Names"), this, &WeightsPage::copy_names)
      ->setToolTip(tr("Copy the names of the selected weights"));
  connect(view_, &RowView::activated, this, &WeightsPage::reveal_current);
  connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
    const QModelIndex current = view_->currentIndex();
    if (view_->selectionModel()->isSelected(current)) {
      document_.select(selection_of(model_->row_at(current.row())));
    }
  });
}

void WeightsPage::showEvent(QShowEvent*) {
  refresh();
}

void WeightsPage::hideEvent(QHideEvent*) {
  export_->setEnabled(false);
}

bool WeightsPage::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress) return false;
  const auto* key = static_cast<QKeyEvent*>(event);
  if (key->matches(QKeySequence::Copy)) {
    copy_rows();
  } else if (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter) {
    reveal_current();
  } else {
    return false;
  }
  return true;
}

void WeightsPage::refresh() {
  if (isVisible()) analysis_.request_accounts();
  if (isVisible() || !analysis_.accounts()) model_->set_accounts(analysis_.accounts());
  show_listing();
}

void WeightsPage::show_listing() {
  const WeightListing& listing = model_->listing();
  export_->setEnabled(isVisible() && listing.rows && !listing.rows->empty());
  if (listing.failure) {
    states_->show_message(tr("The weights were not listed"), sentence(listing.failure->message),
                          true);
  } else if (!listing.rows) {
    show_waiting(*states_, analysis_);
  } else if (listing.rows->empty()) {
    states_->show_message(tr("No weights"), tr("The model stores no tensor."));
  } else {
    QString count = counted_text(listing.rows->size(), tr("%1 tensor"), tr("%1 tensors"));
    if (listing.shown.size() < listing.rows->size()) {
      count = tr("%1 of %2").arg(count_text(listing.shown.size()), count);
    }
    headline_->setText(count + ", " + size_text(listing.shown_bytes));
    headline_->setToolTip(exact_size_text(listing.shown_bytes));
    states_->show_content();
    follow_selection();
  }
}

void WeightsPage::follow_selection() {
  const QModelIndex current = view_->currentIndex();
  if (!isVisible() ||
      (current.isValid() && selection_of(model_->row_at(current.row())) == document_.selection())) {
    return;
  }
  view_->setCurrentIndex(model_->index_of(document_.selection()));
}

void WeightsPage::reveal_current() {
  const QModelIndex current = view_->currentIndex();
  if (current.isValid()) document_.reveal(selection_of(model_->row_at(current.row())));
}

std::vector<uint32_t> WeightsPage::selected_rows() const {
  // Asking for the selected indices would take seconds with all of a long table selected.
  const std::vector<uint32_t>& shown = model_->listing().shown;
  std::vector<bool> selected(shown.size());
  for (const QItemSelectionRange& range : view_->selectionModel()->selection()) {
    std::fill(selected.begin() + range.top(), selected.begin() + range.bottom() + 1, true);
  }
  std::vector<uint32_t> rows;
  for (size_t row = 0; row < shown.size(); ++row) {
    if (selected[row]) rows.push_back(shown[row]);
  }
  return rows;
}

void WeightsPage::copy_rows() const {
  const std::vector<uint32_t> rows = selected_rows();
  if (rows.empty()) return;
  QApplication::clipboard()->setText(
      QString::fromStdString(to_csv(*model_->listing().rows, rows, '\t')));
}

void WeightsPage::copy_names() const {
  QStringList names;
  for (const uint32_t row : selected_rows()) names << display((*model_->listing().rows)[row].name);
  if (!names.empty()) QApplication::clipboard()->setText(names.join('\n'));
}

void WeightsPage::ask_and_export() {
  std::filesystem::path suggestion = document_.path();
  ask_file_to_save(this,
                   {tr("Export the Table"), from_path(suggestion.replace_extension("weights.csv")),
                    tr("CSV files (*.csv)"), "csv"},
                   [this](const QString& path) { export_to(to_path(path)); });
}

void WeightsPage::export_to(const std::filesystem::path& path) {
  const auto failed = [this, path](const JobFailure& failure) {
    emit noticed(failure_notice(tr("%1 was not written").arg(file_name(path)), failure));
  };
  if (!model_->listing().rows) {
    failed({tr("The model has changed meanwhile.")});
    return;
  }
  export_job_.start(
      [listing = model_->listing(), path](Progress& progress) {
        write_report(path, to_csv(*listing.rows, listing.shown),
                     listing.accounts->ledger.model->origin(), progress);
        return listing.shown.size();
      },
      [this, path](size_t count) {
        emit noticed({Notice::Kind::success,
                      tr("Wrote %1 to %2")
                          .arg(counted_text(count, tr("%1 row"), tr("%1 rows")), file_name(path))});
      },
      failed);
}

}  // namespace tare::ui
