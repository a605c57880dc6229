#include "core/analysis/structure/layer_runs.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/base/text.h"

namespace tare {
namespace {

/// How much a run holds, counted in operators. A layer is cut when it holds half as much again.
constexpr size_t run_load = 500;

/// For each position, how many values are made before it and read from it on.
std::vector<int> live_values(const Model& model, const std::vector<NodeId>& nodes) {
  std::unordered_map<NodeId, size_t> positions(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) positions.emplace(nodes[i], i);
  std::vector<int> live(nodes.size() + 1);
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (ValueId output : model.node(nodes[i]).outputs) {
      if (!output) continue;
      size_t last = i;
      for (const Use& use : model.value(output).uses) {
        const auto reader = positions.find(use.node);
        if (reader != positions.end()) last = std::max(last, reader->second);
      }
      ++live[i + 1];
      --live[last + 1];
    }
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  return live;
}

class RunCutter {
  using Member = LayerDraft::Member;

 public:
  RunCutter(const Model& model, const std::vector<NodeId>& nodes) : model_(model), nodes_(nodes) {}

  void cut(LayerDraft& draft, uint32_t end_position) {
    for (Member& member : draft.members) {
      if (is_kind(member, Layer::Kind::scope) || is_kind(member, Layer::Kind::preparation) ||
          is_kind(member, Layer::Kind::block) || is_kind(member, Layer::Kind::stack)) {
        cut(*member.layer, 0);
      }
    }
    for (uint64_t level = 0; total_load(draft.members) > run_load * 3 / 2; ++level) {
      group(draft, level, end_position);
    }
  }

 private:
  static size_t load(const Member& member) {
    if (!member.layer) return 1;
    return is_kind(member, Layer::Kind::run) ? 25 : 5;
  }

  static size_t total_load(const std::vector<Member>& members) {
    size_t total = 0;
    for (const Member& member : members) total += load(member);
    return total;
  }

  int crossing(const Member& member) {
    if (live_.empty()) live_ = live_values(model_, nodes_);
    return live_[member.position];
  }

  size_t run_end(const std::vector<Member>& members, size_t begin) {
    size_t best = 0;
    std::pair<int, size_t> least{INT32_MAX, 0};
    size_t taken = 0;
    for (size_t i = begin; i < members.size(); taken += load(members[i++])) {
      if (taken > run_load * 3 / 2) return best;
      if (taken < run_load * 4 / 5 || taken > run_load * 6 / 5) continue;
      const std::pair cost{crossing(members[i]),
                           std::max(taken, run_load) - std::min(taken, run_load)};
      if (cost < least) std::tie(least, best) = std::pair{cost, i};
    }
    return members.size();
  }

  void group(LayerDraft& draft, uint64_t level, uint32_t end_position) {
    std::vector<Member> members = std::exchange(draft.members, {});
    for (size_t begin = 0, end = 0; begin < members.size(); begin = end) {
      end = run_end(members, begin);
      auto run = new_draft(Layer::Kind::run, {}, draft.layer.graph,
                           layer_key(layer_key(draft.layer.key, level), draft.members.size()));
      run->members.assign(std::make_move_iterator(members.begin() + begin),
                          std::make_move_iterator(members.begin() + end));
      run->layer.name = run_name(*run, end < members.size() ? members[end].position : end_position);
      const uint32_t position = run->members.front().position;
      draft.members.push_back({{}, std::move(run), position});
    }
  }

  /// The first or last named layer in a run, or null.
  static const Layer* named_end(const LayerDraft& run, bool last) {
    const size_t count = run.members.size();
    for (size_t i = 0; i < count; ++i) {
      const Member& member = run.members[last ? count - 1 - i : i];
      if (is_kind(member, Layer::Kind::run)) {
        if (const Layer* inner = named_end(*member.layer, last)) return inner;
      } else if (is_kind(member, Layer::Kind::scope) || is_kind(member, Layer::Kind::function) ||
                 is_kind(member, Layer::Kind::block)) {
        return &member.layer->layer;
      }
    }
    return nullptr;
  }

  static uint32_t last_position(const LayerDraft& run) {
    const Member& last = run.members.back();
    return is_kind(last, Layer::Kind::run) ? last_position(*last.layer) : last.position;
  }

  static std::string run_name(const LayerDraft& run, uint32_t end_position) {
    const Layer* first = named_end(run, false);
    const Layer* last = named_end(run, true);
    if (first != last) return first->name + " – " + last->name;
    return "operators " + format_count(run.members.front().position + 1) + " – " +
           format_count(std::max(end_position, last_position(run) + 1));
  }

  const Model& model_;
  const std::vector<NodeId>& nodes_;
  std::vector<int> live_;
};

}  // namespace

void cut_into_runs(const Model& model, const std::vector<NodeId>& nodes, LayerDraft& draft) {
  RunCutter(model, nodes).cut(draft, static_cast<uint32_t>(nodes.size()));
}

}  // namespace tare
