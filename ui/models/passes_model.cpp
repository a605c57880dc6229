#include "ui/models/passes_model.h"

#include <algorithm>

#include "core/pipeline/registry.h"
#include "ui/common/text.h"
#include "ui/document/pass_text.h"

namespace tare::ui {

PassesModel::PassesModel(Optimizer& optimizer, QObject* parent)
    : GroupedModel(
          {{tr("Pass"), false, Qt::ElideRight}, {tr("Changes"), true}, {tr("Saving"), true}},
          parent),
      optimizer_(optimizer),
      ticked_(optimizer.recipe().passes) {
  connect(&optimizer, &Optimizer::changed, this, [this] {
    refresh_cells();
    const std::vector<const Pass*>& passes = optimizer_.recipe().passes;
    if (std::exchange(ticked_, passes) != passes) emit passes_replaced();
  });
}

std::vector<PassesModel::Family> PassesModel::make_families() {
  std::vector<Family> families;
  std::vector<const Pass*> left(all_passes().begin(), all_passes().end());
  const auto add = [&](Family family, auto belongs) {
    std::ranges::copy_if(left, std::back_inserter(family.passes), belongs);
    std::erase_if(left, belongs);
    if (!family.passes.empty()) families.push_back(std::move(family));
  };
  for (const Preset& preset : all_presets()) {
    if (has_lossy_pass(preset.passes)) continue;
    const QString name = display(preset.name);
    add({name.front().toUpper() + name.mid(1), sentence(registry_text(preset.promise)), true},
        [&](const Pass* pass) { return std::ranges::count(preset.passes, pass) > 0; });
  }
  add({tr("On request"), tr("No preset runs these.")},
      [](const Pass* pass) { return pass->fidelity != Fidelity::lossy; });
  add({tr("Lossy"), tr("These change the weights, and so the model's outputs.")},
      [](const Pass* /*pass*/) { return true; });
  return families;
}

QModelIndex PassesModel::last_ticked() const {
  QModelIndex last;
  for (int group = 0; group < group_count(); ++group) {
    for (int row = 0; row < row_count(group); ++row) {
      if (optimizer_.runs(families_[group].passes[row])) last = index(row, 0, index(group, 0));
    }
  }
  return last;
}

int PassesModel::row_count(int group) const {
  return static_cast<int>(families_[group].passes.size());
}

const PassReport* PassesModel::report_of(const Pass* pass) const {
  const PreviewPtr& preview = optimizer_.preview();
  return preview && optimizer_.runs(pass) ? preview->report_of(pass) : nullptr;
}

Cell PassesModel::cell(Place place, int column) const {
  const Family& family = families_[place.group];
  return place.is_group() ? family_cell(family, column)
                          : pass_cell(*family.passes[place.row], column);
}

Cell PassesModel::family_cell(const Family& family, int column) const {
  size_t running = 0;
  int64_t saved_bytes = 0;
  for (const Pass* pass : family.passes) {
    if (optimizer_.runs(pass)) ++running;
    if (const PassReport* report = report_of(pass)) saved_bytes += report->saved_bytes;
  }
  if (column == 1)
    return {tr("%1 of %2").arg(running).arg(family.passes.size()), {}, &Theme::muted};
  if (column == 2) return saved_bytes != 0 ? saving_cell(saved_bytes) : Cell();

  Cell cell{.text = family.title, .tooltip = family.hint, .bold = true};
  if (family.has_tick) {
    cell.tick = running == 0                      ? Qt::Unchecked
                : running == family.passes.size() ? Qt::Checked
                                                  : Qt::PartiallyChecked;
  }
  return cell;
}

Cell PassesModel::pass_cell(const Pass& pass, int column) const {
  if (column == 0) return name_cell(pass);
  if (!optimizer_.runs(&pass)) return {};

  const PassReport* report = report_of(&pass);
  if (!report) return {column == 2 && optimizer_.running() ? "…" : "", {}, &Theme::muted};
  if (report->changes.empty()) {
    if (column == 2) return {"–", tr("Nothing to do"), &Theme::muted};
    if (report->skips.empty()) return {};
    return {tr("%1 left").arg(count_text(report->skips.size())), tr("The preview says why."),
            &Theme::muted};
  }
  if (column == 2) return saving_cell(report->saved_bytes);
  return {
      counted_text(report->changes.size(), tr("%1 change"), tr("%1 changes")), {}, &Theme::muted};
}

Cell PassesModel::name_cell(const Pass& pass) const {
  Cell cell{.text = pass_label(pass),
            .tooltip = pass_label(pass) + ": " + sentence(registry_text(pass.summary)),
            .tick = optimizer_.runs(&pass) ? Qt::Checked : Qt::Unchecked};
  if (pass.file_size_only) cell.tooltip += '\n' + tr("Shrinks the file, but may save no memory.");
  if (pass.fidelity == Fidelity::rounding) {
    cell.text += " ≈";
    cell.tooltip += '\n' + tr("≈ Outputs may differ by float rounding.");
  } else if (pass.fidelity == Fidelity::lossy) {
    cell.colour = &Theme::warning;
  }
  if (!pass.options.empty()) cell.tooltip += '\n' + tr("Once it is ticked, see Options.");
  return cell;
}

void PassesModel::set_ticked(Place place, bool ticked) {
  const Family& family = families_[place.group];
  std::vector<const Pass*> passes = ticked_;
  for (const Pass* pass : family.passes) {
    if (!place.is_group() && pass != family.passes[place.row]) continue;
    std::erase(passes, pass);
    if (ticked) passes.push_back(pass);
  }
  ticked_ = in_running_order(passes);
  optimizer_.set_ticked(ticked_);
}

}  // namespace tare::ui
