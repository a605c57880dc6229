#include "ui/panels/totals_table.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/costs.h"

namespace tare::ui {

TotalsTable::TotalsTable()
    : file_(add_line(tr("File size"), "file_size")),
      weights_(add_line(tr("Weight memory"), "weight_memory")),
      memory_(add_line(tr("To run (estimate)"), "run_memory")),
      nodes_(add_line(tr("Nodes"), "nodes", false)),
      caveat_(new ElidedLabel("muted", Qt::ElideRight)) {
  add_note(caveat_);
  caveat_->setObjectName("rebuilt_caveat");
  caveat_->hide();
}

void TotalsTable::show_totals(const Totals& before, const Totals& after) {
  file_.set(before.file_bytes, after.file_bytes);
  weights_.set(before.weight_bytes, after.weight_bytes);
  nodes_.set(before.nodes, after.nodes);
  // What the model derives already is no cost of the passes.
  const uint64_t rebuilt =
      after.rebuilt_bytes - std::min(after.rebuilt_bytes, before.rebuilt_bytes);
  caveat_->setText(tr("A runtime may rebuild %1 in memory.").arg(size_text(rebuilt)));
  caveat_->setToolTip(
      tr("Weights that are derived from others are not in the file, but a runtime "
         "may compute them when it loads the model."));
  caveat_->setVisible(rebuilt > 0);
}

void TotalsTable::clear_totals() {
  for (const Line* line : {&file_, &weights_, &nodes_}) line->set({}, {});
  caveat_->hide();
}

void TotalsTable::show_memory(const CostEstimate* before, const CostEstimate* after) {
  const auto bytes = [](const CostEstimate* estimate) {
    return estimate ? std::optional(estimate->memory_bytes()) : std::nullopt;
  };
  memory_.set(bytes(before), bytes(after),
              (before && before->lacks_memory_bytes()) || (after && after->lacks_memory_bytes()));
  QStringList lines{tr("The weights that a runtime holds, plus the peak of live activations."),
                    tr("Set the input sizes under Size › Memory.")};
  if (before) {
    lines << sizes_text(*before);
    for (const std::string& unknown : before->unknowns) lines << display(unknown);
  }
  memory_.title->setToolTip(plain_tooltip(lines.join('\n').trimmed()));
}

}  // namespace tare::ui
