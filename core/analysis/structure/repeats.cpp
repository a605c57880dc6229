#include "core/analysis/structure/repeats.h"

#include <algorithm>

namespace tare {
namespace {

/// The most members in one repeat.
constexpr size_t longest_period = 48;
constexpr const char* digits = "0123456789";

/// "layers" for "layers.12".
std::string series_name(const std::string& name) {
  const size_t number = name.find_last_of(digits);
  if (number == std::string::npos) return name;
  const size_t before = name.find_last_not_of(digits, number);
  const size_t end = before == std::string::npos ? before : name.find_last_not_of("._/ ", before);
  return end == std::string::npos ? "layers" : name.substr(0, end + 1);
}

class RepeatFinder {
 public:
  explicit RepeatFinder(MemberGraph& graph) : graph_(graph), members_(graph.working()) {
    for (uint32_t index : members_) {
      const MemberGraph::Vertex& vertex = graph[index];
      std::string stem =
          graph.loose(index) ? graph.loose(index)->op_type : vertex.member.layer->layer.name;
      std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
      likeness_.push_back(layer_key(std::hash<std::string>{}(stem), vertex.product_sizes));
    }
  }

  void run(bool named_only, const Progress& progress) {
    for (size_t begin = 0; begin < members_.size();) {
      progress.check();
      const MemberGraph::Vertex& first = graph_[members_[begin]];
      const bool may_start =
          first.products > 0 && (!named_only || is_kind(first.member, Layer::Kind::scope));
      Repeat best;
      for (size_t period = 1; may_start && period <= longest_period; ++period) {
        const Repeat repeat = repeat_at(begin, period);
        if (repeat.count > 1 && repeat.length > best.length) best = repeat;
      }
      if (best.count > 1) group(begin, best);
      begin += std::max<size_t>(best.length, 1);
    }
  }

 private:
  struct Repeat {
    size_t period = 0;
    size_t count = 0;
    /// In members. The last repeat may lack those at its end that have no weights.
    size_t length = 0;
  };

  /// Whether a member from `start` on reads one of the `period` members before it.
  bool follows_on(size_t start, size_t length, size_t period) const {
    for (size_t i = start; i < start + length; ++i) {
      const std::vector<uint32_t>& sources = graph_[members_[i]].sources;
      const auto source = std::ranges::lower_bound(sources, members_[start - period]);
      if (source != sources.end() && *source < members_[start]) return true;
    }
    return false;
  }

  /// Whether a later part of the model reads from the middle of this repeat, which shows that the
  /// members only happen to be alike.
  bool is_tapped(size_t start, size_t length, size_t period) const {
    const uint32_t last = members_[std::min(start + length + period, members_.size()) - 1];
    for (size_t i = start; i + 1 < start + length; ++i) {
      const std::vector<uint32_t>& readers = graph_[members_[i]].readers;
      if (!readers.empty() && readers.back() > last) return true;
    }
    return false;
  }

  Repeat repeat_at(size_t begin, size_t period) const {
    Repeat repeat{period, 1, period};
    for (size_t start = begin + period; start < members_.size(); start += period) {
      size_t same = 0;
      while (same < period && start + same < members_.size() &&
             likeness_[start + same] == likeness_[begin + same]) {
        ++same;
      }
      for (size_t i = same; i < period; ++i) {
        if (graph_[members_[begin + i]].products > 0) return repeat;
      }
      if (!follows_on(start, same, period) || is_tapped(start, same, period)) break;
      ++repeat.count;
      repeat.length += same;
      if (same < period) break;
    }
    return repeat;
  }

  void group(size_t begin, const Repeat& repeat) {
    const auto count = static_cast<uint32_t>(repeat.count);
    const bool is_named = is_kind(graph_[members_[begin]].member, Layer::Kind::scope);
    if (is_named && repeat.count == members_.size() && graph_.layer().kind == Layer::Kind::scope) {
      graph_.layer().repeats = count;
      return;
    }
    const auto first = members_.begin() + begin;
    std::vector<uint32_t> parts;
    for (size_t at = 0; at < repeat.length; at += repeat.period) {
      const std::vector<uint32_t> one(first + at,
                                      first + std::min(at + repeat.period, repeat.length));
      if (is_named || repeat.period == 1) {
        parts.insert(parts.end(), one.begin(), one.end());
      } else {
        parts.push_back(graph_.merge_numbered(one, "block"));
      }
    }
    const LayerDraft* sample = graph_[parts.front()].member.layer.get();
    const std::string name =
        sample ? series_name(sample->layer.name) : graph_.loose(parts.front())->op_type;
    Layer& stack = graph_[graph_.merge(parts, Layer::Kind::stack, name)].member.layer->layer;
    stack.repeats = count;
    if (is_named) stack.type = sample->layer.type;
  }

  MemberGraph& graph_;
  std::vector<uint32_t> members_;
  /// Equal for members that are alike.
  std::vector<uint64_t> likeness_;
};

}  // namespace

void group_repeats(MemberGraph& graph, bool named_only, const Progress& progress) {
  RepeatFinder(graph).run(named_only, progress);
}

}  // namespace tare
