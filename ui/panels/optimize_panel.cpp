#include "ui/panels/optimize_panel.h"

#include <QComboBox>
#include <QHeaderView>
#include <QMenu>
#include <QResizeEvent>
#include <QStackedLayout>
#include <QToolButton>

#include "core/pipeline/registry.h"
#include "ui/common/row_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/costs.h"
#include "ui/document/pass_text.h"
#include "ui/models/passes_model.h"
#include "ui/panels/goal_cards.h"
#include "ui/panels/pass_options.h"
#include "ui/panels/preset_list.h"
#include "ui/panels/recipe_actions.h"
#include "ui/panels/totals_table.h"

namespace tare::ui {

OptimizePanel::OptimizePanel(Document& document, Optimizer& optimizer, GoalFigures& figures,
                             Costs& costs, QAction* preview, QAction* apply)
    : optimizer_(optimizer),
      figures_(figures),
      costs_(costs),
      recipe_actions_(new RecipeActions(this, document, optimizer)),
      cards_(new GoalCards(document, optimizer, figures)),
      heading_(new ElidedLabel("muted", Qt::ElideRight)),
      customize_(new QToolButton),
      presets_(new QComboBox),
      show_options_(new QToolButton),
      model_(new PassesModel(optimizer, this)),
      passes_(new RowView(model_, tr("Passes"))),
      options_(new PassOptions(optimizer)),
      pages_(new QStackedLayout),
      totals_(new TotalsTable),
      notes_(new ElidedLabel("warning", Qt::ElideRight)),
      problem_(make_paragraph({}, "muted")),
      release_(new QPushButton),
      preview_(make_button(preview, tr("Preview"))),
      apply_(make_button(apply, tr("Apply"))) {
  fill_with_surface(this);
  setMinimumWidth(40 * fontMetrics().horizontalAdvance('0'));
  QVBoxLayout* column = make_column(this);
  auto* modes = new QStackedLayout;
  column->addLayout(make_heading());
  column->addLayout(modes, 1);
  modes->addWidget(cards_);
  modes->addWidget(make_passes_page());
  column->addLayout(make_footer());

  connect(customize_, &QToolButton::toggled, this, [this, modes](bool customizes) {
    modes->setCurrentIndex(customizes ? 1 : 0);
    follow_visibility();
  });
  connect(cards_, &GoalCards::inputs_requested, this, &OptimizePanel::inputs_requested);
  connect(&costs, &Costs::changed, this, &OptimizePanel::show_totals);
  connect(&optimizer, &Optimizer::changed, this, &OptimizePanel::follow_optimizer);
  connect(model_, &PassesModel::passes_replaced, this, &OptimizePanel::fold_passes);
  fold_passes();
  follow_optimizer();
}

void OptimizePanel::show_cards() {
  customize_->setChecked(false);
}

void OptimizePanel::follow_visibility() {
  figures_.set_in_view(!cards_->visibleRegion().isEmpty());
}

QLayout* OptimizePanel::make_heading() {
  heading_->setObjectName("optimize_heading");
  customize_->setObjectName("customize");
  customize_->setText(tr("Customize"));
  customize_->setToolTip(tr("Choose the passes one by one"));
  customize_->setProperty("framed", true);
  customize_->setCheckable(true);

  QToolButton* recipes = make_icon_button("more", tr("Save, load or copy the recipe"));
  recipes->setPopupMode(QToolButton::InstantPopup);
  recipes->setMenu(new QMenu(recipes));
  recipes->menu()->setToolTipsVisible(true);
  recipes->menu()->addActions(recipe_actions_->actions());

  QHBoxLayout* row = make_row(nullptr, {10, 6, 4, 6}, 6);
  row->addWidget(heading_, 1);
  row->addWidget(customize_);
  row->addWidget(recipes);
  return row;
}

QWidget* OptimizePanel::make_passes_page() {
  auto* page = new QWidget;
  QVBoxLayout* column = make_column(page);
  column->addLayout(make_preset_row());
  column->addLayout(pages_, 1);
  pages_->addWidget(make_list());
  pages_->addWidget(options_);
  return page;
}

QLayout* OptimizePanel::make_preset_row() {
  presets_->setObjectName("presets");
  presets_->setAccessibleName(tr("Preset"));
  list_presets(*presets_);
  connect(presets_, &QComboBox::activated, this,
          [this](int index) { optimizer_.set_passes(all_presets()[index].passes); });

  show_options_->setObjectName("show_options");
  show_options_->setText(tr("Options"));
  show_options_->setProperty("framed", true);
  show_options_->setCheckable(true);
  connect(show_options_, &QToolButton::toggled, this,
          [this](bool shown) { pages_->setCurrentIndex(shown ? 1 : 0); });

  QHBoxLayout* row = make_row(nullptr, {10, 0, 10, 6}, 6);
  row->addWidget(make_label(tr("Preset"), "muted"));
  row->addWidget(presets_, 1);
  row->addWidget(show_options_);
  return row;
}

QWidget* OptimizePanel::make_list() {
  passes_->setObjectName("passes");
  passes_->setHeaderHidden(true);
  passes_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  passes_->setExpandsOnDoubleClick(false);
  passes_->setIndentation(12);
  passes_->set_column_widths({0, 12, 10});
  passes_->viewport()->installEventFilter(this);
  connect(passes_, &RowView::chosen, this, [this](const QModelIndex& index) {
    const QModelIndex group = index.siblingAtColumn(0);
    passes_->setExpanded(group, !passes_->isExpanded(group));
  });
  auto* list = new QWidget;
  make_row(list, {2, 0, 7, 0})->addWidget(passes_);
  return list;
}

QLayout* OptimizePanel::make_footer() {
  notes_->setObjectName("pass_notes");
  problem_->setObjectName("optimize_problem");
  release_->setObjectName("release_kept");
  release_->setToolTip(tr("Tick everything again"));
  connect(release_, &QPushButton::clicked, &optimizer_, &Optimizer::keep_nothing);
  apply_->setObjectName("apply_button");
  preview_->setObjectName("preview_button");

  QHBoxLayout* buttons = make_row(nullptr, {}, 6);
  buttons->addWidget(release_);
  buttons->addStretch();
  buttons->addWidget(preview_);
  buttons->addWidget(apply_);

  QVBoxLayout* footer = make_column(nullptr, {10, 0, 10, 8}, 5);
  footer->addWidget(make_rule());
  footer->addWidget(totals_);
  footer->addWidget(notes_);
  footer->addWidget(problem_);
  footer->addLayout(buttons);
  return footer;
}

void OptimizePanel::follow_optimizer() {
  heading_->setText(commands::goal_of(optimizer_.recipe()) ? tr("Choose an outcome")
                    : optimizer_.is_lossy()                ? tr("Custom passes, lossy")
                                                           : tr("Custom passes"));
  show_preset();
  show_notes();
  show_totals();

  const bool has_options = options_->has_options();
  if (!has_options) show_options_->setChecked(false);
  show_options_->setEnabled(has_options);
  show_options_->setToolTip(has_options ? tr("Show the options of the ticked passes")
                                        : tr("None of the ticked passes has options"));

  const std::optional<JobFailure>& failure = optimizer_.failure();
  totals_->setVisible(!failure);
  const std::string excess = optimizer_.preview() ? optimizer_.preview()->outcome.excess : "";
  problem_->setVisible(failure || !excess.empty());
  problem_->setText(sentence(display(excess)));
  if (failure) {
    problem_->setText(failure->cancelled ? tr("Cancelled. Preview runs the passes again.")
                                         : sentence(failure->message));
  }

  const KeepList& keep = optimizer_.recipe().keep;
  const size_t kept = keep.globs.size() + keep.nodes.size() + keep.values.size();
  release_->setVisible(kept > 0);
  release_->setText(tr("Reset %1 Kept").arg(count_text(kept)));
  preview_->setText(optimizer_.shown() ? tr("Hide Preview") : tr("Preview"));
  apply_->setText(optimizer_.is_lossy() ? tr("Apply (Lossy)") : tr("Apply"));
}

void OptimizePanel::show_totals() {
  // Beside a card that was just chosen, the totals of the one before would mislead.
  const bool is_stale = optimizer_.running() && !customize_->isChecked();
  if (const PreviewPtr& preview = optimizer_.preview(); preview && !is_stale) {
    totals_->show_totals(preview->outcome.before, preview->outcome.after);
  } else {
    totals_->clear_totals();
  }
  totals_->show_memory(costs_.now().get(), is_stale ? nullptr : costs_.previewed().get());
}

void OptimizePanel::show_notes() {
  const PreviewPtr& preview = optimizer_.preview();
  const QStringList notes = preview ? pass_notes(preview->outcome) : QStringList();
  notes_->setText(notes.size() > 1 ? tr("%1 notes. %2").arg(notes.size()).arg(notes.join(' '))
                                   : notes.value(0));
  notes_->setToolTip(plain_tooltip(notes.join('\n')));
  notes_->setVisible(!notes.empty());
}

void OptimizePanel::fold_passes() {
  const QModelIndex last = model_->last_ticked();
  passes_->collapseAll();
  if (!last.isValid()) return;
  // Nearly all that `identical` saves comes from the first group.
  if (commands::goal_of(optimizer_.recipe()) == commands::Goal::identical)
    return passes_->expand(model_->index(0, 0));
  passes_->expand(last.parent());
  passes_->scrollTo(last);
  if (!optimizer_.is_lossy()) passes_->scrollTo(last.parent());
}

/// A note that appears under the list must not push the lossy pass out of sight.
bool OptimizePanel::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::Resize || !optimizer_.is_lossy()) return false;
  const QModelIndex last = model_->last_ticked();
  const int old_height = static_cast<QResizeEvent*>(event)->oldSize().height();
  if (QRect(0, 0, passes_->width(), old_height).intersects(passes_->visualRect(last))) {
    QMetaObject::invokeMethod(
        this, [this, last] { passes_->scrollTo(last); }, Qt::QueuedConnection);
  }
  return false;
}

void OptimizePanel::show_preset() {
  const std::span<const Preset> presets = all_presets();
  const auto found = std::ranges::find_if(presets, [this](const Preset& preset) {
    return std::ranges::is_permutation(preset.passes, optimizer_.recipe().passes);
  });
  const std::optional<SizeLimit>& size = optimizer_.recipe().budget.size;
  presets_->setPlaceholderText(size && size->bytes > 0
                                   ? tr("fit in %1 (lossy)").arg(size_text(size->bytes))
                               : commands::goal_of(optimizer_.recipe()) ? tr("simplified")
                               : optimizer_.is_lossy()                  ? tr("custom (lossy)")
                                                                        : tr("custom"));
  presets_->setCurrentIndex(found == presets.end() ? -1
                                                   : static_cast<int>(found - presets.begin()));
  presets_->setToolTip(presets_->currentData(Qt::ToolTipRole).toString());
  presets_->update();
}

}  // namespace tare::ui
