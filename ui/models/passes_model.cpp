#include "ui/models/passes_model.h"

#include "core/pipeline/registry.h"
#include "ui/common/text.h"

namespace tare::ui {

PassesModel::PassesModel(Optimizer& optimizer, QObject* parent)
    : GroupedModel(
          {{tr("Pass"), false, Qt::ElideRight}, {tr("Changes"), true}, {tr("Saving"), true}},
          parent),
      optimizer_(optimizer) {
  connect(&optimizer, &Optimizer::changed, this, [this] { refresh_cells(); });
}

int PassesModel::group_count() const {
  return static_cast<int>(all_passes().size());
}

Cell PassesModel::cell(Place place, int column) const {
  const Pass* pass = all_passes()[place.group];
  if (column == 0) return name_cell(*pass);
  if (!optimizer_.runs(pass)) return {};

  const PassReport* report = optimizer_.preview() ? optimizer_.preview()->report_of(pass) : nullptr;
  if (!report) return {column == 2 && optimizer_.running() ? "…" : "", {}, &Theme::muted};
  if (report->changes.empty()) {
    return column == 2 ? Cell{"–", tr("Nothing to do"), &Theme::muted} : Cell();
  }
  if (column == 2) return saving_cell(report->saved_bytes);
  return {
      counted_text(report->changes.size(), tr("%1 change"), tr("%1 changes")), {}, &Theme::muted};
}

Cell PassesModel::name_cell(const Pass& pass) const {
  Cell cell{.text = display(pass.name),
            .tooltip = sentence(display(pass.summary)),
            .tick = optimizer_.runs(&pass) ? Qt::Checked : Qt::Unchecked};
  if (pass.file_size_only) cell.tooltip += '\n' + tr("Shrinks the file, but may save no memory.");
  if (pass.fidelity == Fidelity::rounding) {
    cell.text += " ≈";
    cell.tooltip += '\n' + tr("≈ Outputs may differ by float rounding.");
  } else if (pass.fidelity == Fidelity::lossy) {
    cell.text = tr("%1 (lossy)").arg(cell.text);
    cell.colour = &Theme::warning;
  }
  return cell;
}

void PassesModel::set_ticked(Place place, bool ticked) {
  optimizer_.set_runs(all_passes()[place.group], ticked);
}

}  // namespace tare::ui
