#include "ui/panels/preview_pane.h"

#include <QScopedValueRollback>
#include <QScrollBar>

#include "ui/common/row_view.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/pass_text.h"
#include "ui/models/change_cells.h"
#include "ui/models/changes_model.h"

namespace tare::ui {

PreviewPane::PreviewPane(Document& document, Optimizer& optimizer)
    : optimizer_(optimizer),
      model_(new ChangesModel(optimizer, this)),
      view_(new RowView(model_, tr("Preview of the changes"))),
      states_(new StateStack(view_)),
      summary_(new ElidedLabel("muted", Qt::ElideRight)),
      footnote_(make_paragraph()) {
  view_->setObjectName("changes");
  view_->set_column_widths({0, 11, 14, 0, 11});
  QVBoxLayout* column = make_column(this);
  column->addLayout(make_heading());
  column->addWidget(states_, 1);
  column->addWidget(footnote_);
  footnote_->setObjectName("preview_footnote");
  footnote_->setContentsMargins(10, 4, 10, 4);
  footnote_->setAlignment(Qt::AlignTop);
  footnote_->setMaximumHeight(4 * fontMetrics().lineSpacing() + 8);

  connect(view_, &RowView::chosen, this, [this, &document](const QModelIndex& index) {
    if (index.parent().isValid()) document.reveal(model_->subject_at(index));
  });
  connect(view_, &QTreeView::collapsed, this,
          [this](const QModelIndex& group) { remember_open(group, false); });
  connect(view_, &QTreeView::expanded, this,
          [this](const QModelIndex& group) { remember_open(group, true); });
  connect(model_, &QAbstractItemModel::modelReset, this, &PreviewPane::unfold_passes);
  connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          &PreviewPane::show_footnote);
  connect(states_, &StateStack::retry_requested, &optimizer, &Optimizer::restart);
  connect(&optimizer, &Optimizer::changed, this, &PreviewPane::follow_optimizer);
  hide();
}

QLayout* PreviewPane::make_heading() {
  QLineEdit* filter = make_filter(tr("Filter changes"));
  filter->setFixedWidth(170);
  view_->watch_filter(filter);
  connect(filter, &QLineEdit::textChanged, model_, &ChangesModel::set_filter);
  QToolButton* close = make_icon_button("close", tr("Close the preview"));
  connect(close, &QToolButton::clicked, this, [this] { optimizer_.set_shown(false); });

  QHBoxLayout* row = make_row(nullptr, {10, 4, 4, 4}, 8);
  row->addWidget(make_label(tr("Preview"), "heading"));
  row->addWidget(summary_, 1);
  row->addWidget(filter);
  row->addWidget(close);
  return row;
}

void PreviewPane::set_covered(bool covered) {
  if (std::exchange(covered_, covered) != covered) follow_optimizer();
}

void PreviewPane::follow_optimizer() {
  const PreviewPtr preview = optimizer_.shown() ? optimizer_.preview() : nullptr;
  setVisible(optimizer_.shown() && !covered_);
  if (preview != model_->preview()) list(preview);
  summary_->setText(optimizer_.running() ? tr("Updating…")
                    : optimizer_.is_lossy()
                        ? tr("Lossy: the Precision tab has each weight's error.")
                        : tr("Nothing changes until you apply."));
  show_footnote();

  if (const auto& failure = optimizer_.failure()) {
    states_->show_message(tr("No preview"), sentence(failure->message), true);
  } else if (!preview) {
    states_->show_message(tr("Running the passes…"));
  } else if (preview->sections.empty()) {
    states_->show_message(tr("Nothing to change"), tr("The chosen passes find nothing to do."));
  } else {
    states_->show_content();
  }
}

/// Unticking a row replaces the list, and the user should not lose their place.
void PreviewPane::list(const PreviewPtr& preview) {
  const int scrolled = view_->verticalScrollBar()->value();
  const bool had_current = view_->currentIndex().isValid();
  const GroupedModel::Place current = GroupedModel::place_of(view_->currentIndex());
  // Unticking its largest row must not fold the pass that the user is working in.
  if (had_current && !current.is_group()) {
    const QModelIndex group = view_->currentIndex().parent();
    remember_open(group, view_->isExpanded(group));
  }
  model_->set_preview(preview);
  view_->setColumnHidden(ChangeColumn::place, preview && preview->base->graph_limit() == 1);
  if (had_current) {
    const QModelIndex group = model_->index(current.group, 0);
    view_->setCurrentIndex(current.is_group() ? group : model_->index(current.row, 0, group));
  }
  view_->doItemsLayout();
  view_->verticalScrollBar()->setValue(scrolled);
}

/// The current row's reason, which its column may cut short; or else the notes of the passes.
void PreviewPane::show_footnote() {
  const QModelIndex current = view_->currentIndex();
  QStringList lines;
  if (current.parent().isValid()) {
    const auto text_in = [&](int column) {
      return current.siblingAtColumn(column).data().toString();
    };
    lines << tr("%1: %2").arg(text_in(ChangeColumn::name), text_in(ChangeColumn::reason));
  } else if (model_->preview()) {
    lines = pass_notes(model_->preview()->outcome);
  }
  footnote_->setText(lines.join('\n'));
  footnote_->setToolTip(plain_tooltip(footnote_->text()));
  footnote_->setVisible(!lines.empty());
}

void PreviewPane::unfold_passes() {
  const QScopedValueRollback guard(unfolding_, true);
  for (int group = 0; group < model_->rowCount(); ++group) {
    const auto chosen = chosen_open_.find(model_->pass_at(group));
    if (chosen == chosen_open_.end() ? model_->starts_open(group) : chosen->second) {
      view_->expand(model_->index(group, 0));
    }
  }
}

void PreviewPane::remember_open(const QModelIndex& group, bool open) {
  if (!unfolding_) chosen_open_[model_->pass_at(group.row())] = open;
}

}  // namespace tare::ui
