#include "ui/panels/collection/collection_page.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>

#include "ui/common/row_view.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/change_cells.h"
#include "ui/models/combination_model.h"
#include "ui/models/common_weights_model.h"
#include "ui/models/listed_models_model.h"
#include "ui/panels/collection/combine_panel.h"

namespace tare::ui {

CollectionPage::CollectionPage(Collection& collection, Combiner& combiner, QAction* save,
                               QAction* optimize_all)
    : collection_(collection),
      combiner_(combiner),
      headline_(new ElidedLabel("", Qt::ElideRight)),
      detail_(new ElidedLabel("muted", Qt::ElideRight)),
      tabs_(new QTabWidget),
      duplicates_(new CommonWeightsModel(this)),
      changes_(new CombinationModel(combiner, this)) {
  auto* lists = new QWidget;
  QVBoxLayout* column = make_column(lists);
  column->addWidget(make_models(optimize_all));
  column->addWidget(make_rule());
  column->addWidget(make_tabs(), 1);

  auto* panel = new CombinePanel(collection, combiner, save);
  auto* splitter = new QSplitter;
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(lists);
  splitter->addWidget(panel);
  splitter->setStretchFactor(0, 1);
  make_column(this)->addWidget(splitter);

  connect(panel, &CombinePanel::target_requested, this, &CollectionPage::target_requested);
  connect(&collection, &Collection::listing_changed, this, &CollectionPage::show_listing);
  connect(&collection, &Collection::changed, this, &CollectionPage::follow_collection);
  connect(&combiner, &Combiner::changed, this, &CollectionPage::follow_combiner);
}

void CollectionPage::show_preview() {
  tabs_->setCurrentWidget(change_states_);
}

QWidget* CollectionPage::make_models(QAction* optimize_all) {
  auto* model = new ListedModelsModel(collection_, this);
  models_ = new RowView(model, tr("Models"));
  models_->setObjectName("listed_models");
  models_->setRootIsDecorated(false);
  models_->set_column_widths({0, 10, 12, 17});
  connect(models_, &RowView::chosen, this, [this, model](const QModelIndex& index) {
    emit open_requested(from_path(model->at(index.row()).path));
  });
  setFocusProxy(models_);

  headline_->setObjectName("collection_headline");
  scale_font(headline_, 1.35);
  auto* pane = new QWidget;
  fill_with_surface(pane);
  QVBoxLayout* column = make_column(pane, {14, 12, 12, 6}, 2);
  QHBoxLayout* top = make_row(nullptr, {}, 8);
  top->addWidget(headline_, 1);
  top->addWidget(make_button(optimize_all, tr("Optimize Each…")));
  column->addLayout(top);
  column->addWidget(detail_);
  column->addSpacing(8);
  column->addWidget(models_);
  return pane;
}

QWidget* CollectionPage::make_tabs() {
  auto* duplicates = new RowView(duplicates_, tr("Duplicates between the models"));
  duplicates->setObjectName("common_weights");
  duplicates->set_column_widths({0, 27, 21, 8, 11});
  connect(duplicates, &RowView::chosen, duplicates,
          [duplicates](const QModelIndex& index) { duplicates->expand(index.siblingAtColumn(0)); });
  duplicate_states_ = new StateStack(duplicates);
  connect(duplicate_states_, &StateStack::retry_requested, &collection_, &Collection::scan);

  changes_view_ = new RowView(changes_, tr("Preview of the changes"));
  changes_view_->setObjectName("combined_changes");
  changes_view_->set_column_widths({0, 24, 14, 0, 11});
  change_states_ = new StateStack(changes_view_);
  connect(change_states_, &StateStack::retry_requested, &combiner_, &Combiner::retry);

  QLineEdit* filter = make_filter(tr("Filter by name"));
  filter->setObjectName("collection_filter");
  filter->setFixedWidth(200);
  for (RowView* view : {duplicates, changes_view_}) view->watch_filter(filter);
  connect(filter, &QLineEdit::textChanged, duplicates_, &CommonWeightsModel::set_filter);
  connect(filter, &QLineEdit::textChanged, this, [this](const QString& words) {
    changes_->set_filter(words);
    if (!words.isEmpty()) changes_view_->expandAll();
  });
  auto* corner = new QWidget;
  make_row(corner, {0, 2, 12, 3})->addWidget(filter);

  tabs_->tabBar()->setAccessibleName(tr("Views of the models"));
  tabs_->addTab(duplicate_states_, tr("Duplicates"));
  tabs_->addTab(change_states_, tr("Preview"));
  tabs_->setCornerWidget(corner);
  return tabs_;
}

void CollectionPage::show_listing() {
  constexpr int most_rows = 9;
  const int rows = std::min(models_->model()->rowCount(), most_rows);
  models_->setFixedHeight(models_->header()->sizeHint().height() +
                          rows * models_->sizeHintForRow(0) + 4);
}

void CollectionPage::follow_collection() {
  const std::shared_ptr<const CommonWeights>& common = collection_.common();
  duplicates_->set_common(common);
  const std::vector<Snapshot> models = collection_.ticked_models();
  const uint64_t bytes = bytes_on_disk(models);
  const QString total = counted_text(models.size(), tr("%1 model of %2"), tr("%1 models of %2"))
                            .arg(size_text(bytes));
  const uint64_t wasted = common ? common->wasted_bytes : 0;
  headline_->setText(wasted > 0 ? tr("%1, in which %2 is repeated").arg(total, size_text(wasted))
                                : total);
  headline_->setToolTip(exact_size_text(bytes));
  detail_->setText(tr("Click a model to open it, or untick it to leave it out."));

  if (const auto& failure = collection_.failure()) {
    duplicate_states_->show_message(tr("The weights were not compared"), sentence(failure->message),
                                    true);
  } else if (!common) {
    duplicate_states_->show_message(tr("Looking for duplicates…"));
  } else if (common->groups.empty()) {
    duplicate_states_->show_message(tr("No duplicates"),
                                    tr("The ticked models store every weight once."));
  } else {
    duplicate_states_->show_content();
  }
}

void CollectionPage::follow_combiner() {
  if (combiner_.preview() != changes_->preview()) list_changes(combiner_.preview());
  if (const QString obstacle = combiner_.obstacle(); !obstacle.isEmpty()) {
    change_states_->show_message(tr("No preview"), obstacle);
  } else if (const auto& failure = combiner_.failure()) {
    change_states_->show_message(tr("No preview"), sentence(failure->message), true);
  } else if (!combiner_.preview()) {
    change_states_->show_message(tr("Running the passes…"));
  } else if (std::ranges::all_of(combiner_.preview()->outcomes, [](const Outcome& outcome) {
               return std::ranges::all_of(outcome.passes, [](const PassReport& report) {
                 return report.changes.empty() && report.skips.empty();
               });
             })) {
    change_states_->show_message(tr("The passes change nothing"),
                                 tr("Equal weights are stored once all the same."));
  } else {
    change_states_->show_content();
  }
}

/// Unticking a row replaces the list, and the user should not lose their place.
void CollectionPage::list_changes(const CombinationPtr& preview) {
  const int scrolled = changes_view_->verticalScrollBar()->value();
  std::vector<int> opened;
  for (int group = 0; group < changes_->rowCount(); ++group) {
    if (changes_view_->isExpanded(changes_->index(group, 0))) opened.push_back(group);
  }
  const GroupedModel::Place current = GroupedModel::place_of(changes_view_->currentIndex());
  changes_->set_preview(preview);
  changes_view_->setColumnHidden(ChangeColumn::place, preview && preview->outcomes.size() == 1);
  for (const int group : opened) changes_view_->expand(changes_->index(group, 0));
  if (!current.is_group()) {
    changes_view_->setCurrentIndex(
        changes_->index(current.row, 0, changes_->index(current.group, 0)));
  }
  changes_view_->doItemsLayout();
  changes_view_->verticalScrollBar()->setValue(scrolled);
}

}  // namespace tare::ui
