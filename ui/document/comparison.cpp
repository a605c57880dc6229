#include "ui/document/comparison.h"

#include <algorithm>

#include "core/commands/inspect.h"
#include "core/io/write/write_plan.h"

namespace tare::ui {
namespace {

std::shared_ptr<const Marks> difference_marks(const ModelDiff& diff, size_t side) {
  auto marks = std::make_shared<Marks>();
  marks->compared = true;
  for (const Difference& difference : diff.differences) {
    if (difference.kind == Difference::Kind::renamed) continue;
    const Mark mark{difference.kind == Difference::Kind::removed ? Change::Action::removed
                    : difference.kind == Difference::Kind::added ? Change::Action::added
                                                                 : Change::Action::changed,
                    difference.detail};
    const Difference::Place& place = side == 0 ? difference.left : difference.right;
    if (place.node) marks->nodes.emplace(place.node, mark);
    if (place.value) marks->values.emplace(place.value, mark);
  }
  return marks;
}

template <typename Subject>
Selection paired_with(const std::vector<Subject>& pairs, Subject subject) {
  if (subject.index >= pairs.size() || !pairs[subject.index]) return {};
  return pairs[subject.index];
}

}  // namespace

Selection Comparison::counterpart(size_t side, const Selection& selection) const {
  const Counterparts& pairs = side == 0 ? diff.left_to_right : diff.right_to_left;
  if (const auto* node = std::get_if<NodeId>(&selection)) return paired_with(pairs.nodes, *node);
  const auto* value = std::get_if<ValueId>(&selection);
  return value ? paired_with(pairs.values, *value) : Selection();
}

ComparisonPtr compare(const Snapshot& left, const Snapshot& right, Progress& progress) {
  auto comparison = std::make_shared<Comparison>();
  commands::DiffResult result = run(commands::DiffRequest{left, right}, progress);
  ModelDiff& diff = comparison->diff = std::move(result.diff);
  std::ranges::stable_sort(diff.differences, std::greater(),
                           [](const Difference& each) { return std::abs(each.bytes); });
  comparison->sides = {{{left, result.file_bytes[0], difference_marks(diff, 0)},
                        {right, result.file_bytes[1], difference_marks(diff, 1)}}};
  return comparison;
}

Selection difference_place(const Difference& difference, size_t side) {
  const Difference::Place& place = side == 0 ? difference.left : difference.right;
  if (place.value) return place.value;
  if (place.node) return place.node;
  return {};
}

}  // namespace tare::ui
