#include "ui/document/preview.h"

#include <algorithm>
#include <tuple>

#include "core/pipeline/registry.h"

namespace tare::ui {
namespace {

/// A row that is unticked turns from a change into a skip, and must keep its place.
Preview::Section arrange(const PassReport& report, const Preview& preview) {
  const Model& model = *preview.base;
  Preview::Section section{&report};
  std::vector<const Change*> left_alone;
  for (const Change& change : report.changes) section.rows.push_back(&change);
  for (const Change& skip : report.skips) {
    const bool unticked = is_kept(preview.kept, subject_of(model, skip)) ||
                          is_kept(preview.keep_lists, *report.pass, skip.name);
    (unticked ? section.rows : left_alone).push_back(&skip);
  }
  std::ranges::stable_sort(section.rows, {}, [](const Change* change) {
    return std::tuple(~change->bytes, change->action != Change::Action::added, change->node,
                      change->value);
  });
  section.rows.insert(section.rows.end(), left_alone.begin(), left_alone.end());
  // What a rewrite merely leaves over would bury the rows that say what the pass did and did not.
  std::ranges::stable_partition(
      section.rows, [](const Change* change) { return change->reason != left_over_reason; });
  return section;
}

template <typename Subject>
void add_mark(std::unordered_map<Subject, Mark>& marks, const Model& model, Subject subject,
              const Change& change) {
  if (!model.contains(subject)) return;
  if (change.action == Change::Action::removed) {
    marks[subject] = {Change::Action::removed, change.reason};
  } else {
    marks.try_emplace(subject, Mark{Change::Action::changed, change.reason});
  }
}

std::shared_ptr<const Marks> marks_of(const Model& model, const Outcome& outcome) {
  auto marks = std::make_shared<Marks>();
  for (const PassReport& report : outcome.passes) {
    for (const Change& change : report.changes) {
      const bool is_drawn = change.subject == Change::Subject::node ||
                            change.subject == Change::Subject::weight ||
                            change.subject == Change::Subject::value;
      if (!is_drawn || change.action == Change::Action::added) continue;
      add_mark(marks->nodes, model, change.node, change);
      add_mark(marks->values, model, change.value, change);
    }
  }
  return marks;
}

NodeBits bits_of(const Model& model, const Outcome& outcome) {
  if (!outcome.precision) return {};
  auto bits = std::make_shared<std::vector<double>>();
  auto values = std::make_shared<std::vector<double>>();
  for (const WeightPrecision* weight : precision_by_node(model, outcome)) {
    bits->push_back(weight != nullptr ? weight->bits : 0);
    values->push_back(weight != nullptr ? static_cast<double>(weight->values) : 0);
  }
  return {bits, values};
}

}  // namespace

const PassReport* Preview::report_of(const Pass* pass) const {
  const auto found = std::ranges::find(outcome.passes, pass, &PassReport::pass);
  return found == outcome.passes.end() ? nullptr : &*found;
}

PreviewPtr make_preview(const Snapshot& model, const Recipe& recipe,
                        const std::filesystem::path& target, Progress& progress,
                        const WriteOptions& options, const Preview* earlier,
                        const InputOptions& inputs) {
  commands::OptimizeRequest request{History(model), recipe, target, options, {.dry_run = true}};
  request.save.verification.inputs = inputs;
  if (earlier != nullptr) request.study = earlier->outcome.study;
  return arrange_preview(model, recipe, run(request, progress).outcome, earlier);
}

PreviewPtr arrange_preview(const Snapshot& model, const Recipe& recipe, Outcome outcome,
                           const Preview* earlier) {
  auto preview = std::make_shared<Preview>();
  preview->base = model;
  preview->recipe = recipe;
  preview->kept = Kept(*model, recipe.keep);
  preview->keep_lists = pass_keep_lists(recipe);
  preview->outcome = std::move(outcome);
  for (const PassReport& report : preview->outcome.passes) {
    if (report.changes.empty() && report.skips.empty()) continue;
    preview->sections.push_back(arrange(report, *preview));
  }
  // What the user asked for by name would otherwise lie under hundreds of routine rows.
  std::ranges::stable_partition(preview->sections, [](const Preview::Section& section) {
    return std::ranges::count(find_preset("smallest").passes, section.report->pass) == 0;
  });
  preview->losses = list_losses(*preview, earlier);
  preview->marks = marks_of(*model, preview->outcome);
  preview->bits = bits_of(*model, preview->outcome);
  return preview;
}

Selection subject_of(const Model& model, const Change& change) {
  if (change.subject != Change::Subject::node && model.contains(change.value)) return change.value;
  if (model.contains(change.node)) return change.node;
  return {};
}

bool is_kept(const Kept& kept, const Selection& subject) {
  if (const auto* node = std::get_if<NodeId>(&subject)) return kept.has(*node);
  if (const auto* value = std::get_if<ValueId>(&subject)) return kept.has(*value);
  return false;
}

}  // namespace tare::ui
