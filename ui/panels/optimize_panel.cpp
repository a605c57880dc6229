#include "ui/panels/optimize_panel.h"

#include <QComboBox>
#include <QHeaderView>

#include "core/pipeline/registry.h"
#include "ui/common/row_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/costs.h"
#include "ui/models/passes_model.h"
#include "ui/panels/pass_options.h"
#include "ui/panels/totals_table.h"

namespace tare::ui {

OptimizePanel::OptimizePanel(Optimizer& optimizer, Costs& costs, QAction* preview, QAction* apply)
    : optimizer_(optimizer),
      presets_(new QComboBox),
      totals_(new TotalsTable),
      problem_(make_paragraph({}, "muted")),
      release_(new QPushButton),
      preview_(make_button(preview, tr("Preview"))) {
  fill_with_surface(this);
  setMinimumWidth(40 * fontMetrics().horizontalAdvance('0'));
  auto* passes = new RowView(new PassesModel(optimizer, this), tr("Passes"));
  passes_ = passes;
  passes->setObjectName("passes");
  passes->setRootIsDecorated(false);
  passes->setHeaderHidden(true);
  passes->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  passes->set_column_widths({0, 14, 11});

  QVBoxLayout* column = make_column(this);
  column->addLayout(make_preset_row());
  QHBoxLayout* list = make_row(nullptr, {7, 0, 7, 0});
  list->addWidget(passes);
  column->addLayout(list, 1);
  column->addLayout(make_footer(apply));

  connect(&costs, &Costs::changed, this,
          [this, &costs] { totals_->show_memory(costs.now().get(), costs.previewed().get()); });
  connect(&optimizer, &Optimizer::changed, this, &OptimizePanel::follow_optimizer);
  list_passes(true);
  follow_optimizer();
}

QLayout* OptimizePanel::make_preset_row() {
  presets_->setObjectName("presets");
  presets_->setAccessibleName(tr("Preset"));
  presets_->setPlaceholderText(tr("custom"));
  for (const Preset& preset : all_presets()) {
    presets_->addItem(display(preset.name));
    presets_->setItemData(presets_->count() - 1, plain_tooltip(display(preset.promise)),
                          Qt::ToolTipRole);
  }
  connect(presets_, &QComboBox::activated, this, [this](int index) {
    optimizer_.set_passes(all_presets()[index].passes);
    list_passes(true);
  });
  all_passes_ = new QToolButton;
  all_passes_->setObjectName("all_passes");
  all_passes_->setText(tr("All Passes"));
  all_passes_->setToolTip(tr("Also list the passes that are not ticked"));
  all_passes_->setCheckable(true);
  connect(all_passes_, &QToolButton::toggled, this, [this] { list_passes(true); });

  QHBoxLayout* row = make_row(nullptr, {10, 8, 10, 6}, 8);
  row->addWidget(make_label(tr("Preset"), "muted"));
  row->addWidget(presets_, 1);
  row->addWidget(all_passes_);
  return row;
}

QLayout* OptimizePanel::make_footer(QAction* apply) {
  release_->setObjectName("release_kept");
  release_->setToolTip(tr("Tick everything again"));
  connect(release_, &QPushButton::clicked, &optimizer_, &Optimizer::keep_nothing);
  QPushButton* apply_button = make_button(apply, tr("Apply"));
  apply_button->setObjectName("apply_button");
  apply_button->setProperty("primary", true);
  preview_->setObjectName("preview_button");

  QHBoxLayout* buttons = make_row(nullptr, {}, 6);
  buttons->addWidget(release_);
  buttons->addStretch();
  buttons->addWidget(preview_);
  buttons->addWidget(apply_button);

  QVBoxLayout* footer = make_column(nullptr, {10, 0, 10, 8}, 7);
  auto* rule = new QFrame;
  rule->setObjectName("rule");
  footer->addWidget(new PassOptions(optimizer_));
  footer->addWidget(rule);
  footer->addWidget(totals_);
  footer->addWidget(problem_);
  footer->addLayout(buttons);
  return footer;
}

void OptimizePanel::follow_optimizer() {
  show_preset();
  list_passes(false);
  if (const PreviewPtr& preview = optimizer_.preview()) {
    totals_->show_totals(preview->outcome.before, preview->outcome.after);
  } else {
    totals_->clear_totals();
  }

  const std::optional<JobFailure>& failure = optimizer_.failure();
  totals_->setVisible(!failure);
  problem_->setVisible(failure.has_value());
  if (failure) {
    problem_->setText(failure->cancelled ? tr("Cancelled. Preview runs the passes again.")
                                         : sentence(failure->message));
  }

  const KeepList& keep = optimizer_.recipe().keep;
  release_->setVisible(!keep.empty());
  release_->setText(tr("Reset %1 Kept").arg(count_text(keep.nodes.size() + keep.values.size())));
  preview_->setText(optimizer_.shown() ? tr("Hide Preview") : tr("Preview"));
}

void OptimizePanel::list_passes(bool afresh) {
  for (int row = 0; const Pass* pass : all_passes()) {
    const bool listed = all_passes_->isChecked() || optimizer_.runs(pass);
    if (listed || afresh) passes_->setRowHidden(row, {}, !listed);
    ++row;
  }
}

void OptimizePanel::show_preset() {
  const std::span<const Preset> presets = all_presets();
  const auto found = std::ranges::find_if(presets, [this](const Preset& preset) {
    return std::ranges::is_permutation(preset.passes, optimizer_.recipe().passes);
  });
  presets_->setCurrentIndex(found == presets.end() ? -1
                                                   : static_cast<int>(found - presets.begin()));
  presets_->setToolTip(presets_->currentData(Qt::ToolTipRole).toString());
}

}  // namespace tare::ui
