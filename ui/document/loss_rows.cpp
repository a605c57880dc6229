#include "ui/document/loss_rows.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/ir/queries.h"
#include "ui/document/preview.h"

namespace tare::ui {
namespace {

const Model& model_before(const Preview& preview, const Pass* pass) {
  const std::vector<Step>& steps = preview.outcome.steps;
  const auto own = std::ranges::find(steps, pass, &Step::pass);
  return own == steps.begin() ? *preview.base : *std::prev(own)->model;
}

LossRow make_loss_row(const Model& base, const Model& found, const Pass* pass,
                      const Change& change) {
  LossRow row{pass, &change, subject_of(base, change)};
  if (change.loss) row.figures = change.loss->known();
  row.bytes = change.bytes;
  row.saved_bytes = change.saved_bytes;
  if (!found.contains(change.value)) return row;
  row.tensor = stored_tensor(found, change.value);
  row.bytes = std::max(row.bytes, weight_bytes(found, change.value));
  for (const Use& use : found.value(change.value).uses) {
    if (row.reader.empty()) row.reader = node_label(found, use.node);
    if (row.place == Selection() && base.contains(use.node)) row.place = use.node;
  }
  return row;
}

bool differ_only_in_kept(const Preview& one, const Preview& other) {
  const auto settings = [](OptionValues options) {
    std::erase_if(options, [](const auto& option) { return option.first.ends_with(".keep"); });
    return options;
  };
  return one.base == other.base && one.recipe.passes == other.recipe.passes &&
         settings(one.recipe.options) == settings(other.recipe.options);
}

void carry_figures(std::vector<LossRow>& rows, const std::vector<LossRow>& earlier) {
  const auto key = [](const LossRow& row) {
    return std::tuple(row.pass->name, row.change->graph, std::string_view(row.change->name));
  };
  std::map<decltype(key(rows.front())), const LossRow*> known;
  for (const LossRow& row : earlier) known.emplace(key(row), &row);
  for (LossRow& row : rows) {
    const auto found = row.is_changed() ? known.end() : known.find(key(row));
    if (found == known.end()) continue;
    row.bytes = found->second->bytes;
    row.figures = found->second->figures;
    row.saved_bytes = found->second->saved_bytes;
  }
}

}  // namespace

std::vector<LossRow> list_losses(const Preview& preview, const Preview* earlier) {
  std::vector<LossRow> rows;
  for (const PassReport& report : preview.outcome.passes) {
    if (report.pass->fidelity != Fidelity::lossy) continue;
    const Model& found = model_before(preview, report.pass);
    for (const Change& change : report.changes) {
      if (change.loss) rows.push_back(make_loss_row(*preview.base, found, report.pass, change));
    }
    for (const Change& skip : report.skips) {
      if (skip.subject == Change::Subject::weight ||
          is_kept(preview.keep_lists, *report.pass, skip.name))
        rows.push_back(make_loss_row(*preview.base, found, report.pass, skip));
    }
  }
  if (earlier && differ_only_in_kept(preview, *earlier)) carry_figures(rows, earlier->losses);
  return rows;
}

}  // namespace tare::ui
