#include "core/analysis/structure/regrouping.h"

#include <algorithm>
#include <utility>

#include "core/analysis/structure/blocks.h"
#include "core/analysis/structure/repeats.h"

namespace tare {
namespace {

/// Up to this many members are read at a glance.
constexpr size_t most_at_a_glance = 24;
/// A named module is what its author meant by a block, unless it has more loose operators.
constexpr size_t most_loose_in_scope = 60;
constexpr size_t least_preparation = 3;

bool is_group(const LayerDraft::Member& member) {
  return is_kind(member, Layer::Kind::scope) || is_kind(member, Layer::Kind::block) ||
         is_kind(member, Layer::Kind::stack);
}

class Regrouper {
  using Member = LayerDraft::Member;

 public:
  Regrouper(const Model& model, const Plumbing& plumbing, LayerDetail detail,
            const Progress& progress)
      : model_(model), plumbing_(plumbing), detail_(detail), progress_(progress) {}

  void regroup(LayerDraft& draft) {
    const Layer::Kind kind = draft.layer.kind;
    if (detail_ == LayerDetail::picture && kind != Layer::Kind::block &&
        kind != Layer::Kind::stack) {
      group_by_structure(draft);
    }
    sink_preparation(draft);
    for (Member& member : draft.members) {
      if (is_group(member) && !only_prepares(member)) regroup(*member.layer);
    }
    group_preparation(draft);
  }

 private:
  bool only_prepares(const Member& member) const {
    if (member.node) return plumbing_.role(member.node) == Plumbing::Role::preparation;
    return is_kind(member, Layer::Kind::scope) &&
           std::ranges::all_of(member.layer->members,
                               [&](const Member& inner) { return only_prepares(inner); });
  }

  void group_by_structure(LayerDraft& draft) {
    size_t loose = 0;
    size_t scopes = 0;
    for (const Member& member : draft.members) {
      if (!only_prepares(member)) ++(is_kind(member, Layer::Kind::scope) ? scopes : loose);
    }
    const bool is_crowded =
        loose > (draft.layer.kind == Layer::Kind::scope ? most_loose_in_scope : most_at_a_glance);
    if (!is_crowded && scopes < 2) return;
    MemberGraph graph(model_, plumbing_, draft, progress_);
    // Blocks around named modules would only hide their names.
    const bool lacks_names = is_crowded && loose > 16 * scopes;
    if (lacks_names) group_blocks(graph, progress_);
    group_repeats(graph, !lacks_names, progress_);
    if (lacks_names && graph.working().size() > most_at_a_glance) group_stages(graph);
    if (is_crowded && graph.working().size() > most_at_a_glance) group_glue(graph);
    graph.finish();
  }

  void sink_preparation(LayerDraft& draft) {
    if (std::ranges::none_of(draft.members, is_group) ||
        std::ranges::none_of(draft.members,
                             [&](const Member& one) { return only_prepares(one); })) {
      return;
    }
    MemberGraph graph(model_, plumbing_, draft, progress_);
    std::vector<uint32_t> homes(graph.size());
    for (uint32_t i = 0; i < graph.size(); ++i) homes[i] = i;
    std::vector<bool> has_grown(graph.size());
    for (uint32_t i = graph.size(); i-- > 1;) {
      const std::vector<uint32_t>& readers = graph[i].readers;
      if (!graph[i].prepares || readers.empty() || has_grown[i]) continue;
      const uint32_t home = homes[readers.front()];
      if (std::ranges::any_of(readers, [&](uint32_t reader) { return homes[reader] != home; }))
        continue;
      // A scope keeps its path, which a stack is no part of.
      const Member& served = graph[home].member;
      if (graph[i].member.layer ? !is_kind(served, Layer::Kind::stack) : !is_group(served))
        continue;
      homes[i] = home;
      has_grown[home] = true;
      served.layer->members.push_back(std::exchange(graph[i].member, {}));
    }
    for (uint32_t i = 1; i < graph.size(); ++i) {
      if (has_grown[i]) sort_members(*graph[i].member.layer);
    }
    graph.finish();
  }

  void group_preparation(LayerDraft& draft) const {
    const auto prepares = [&](const Member& member) {
      return member.node && only_prepares(member);
    };
    const size_t count = std::ranges::count_if(draft.members, prepares);
    if (count < least_preparation || std::ranges::none_of(draft.members, is_group)) return;
    auto group = new_draft(Layer::Kind::preparation, "input preparation", draft.layer.graph,
                           draft.layer.key);
    for (Member& member : std::exchange(draft.members, {})) {
      (prepares(member) ? group->members : draft.members).push_back(std::move(member));
    }
    const uint32_t position = group->members.front().position;
    draft.members.push_back({{}, std::move(group), position});
    sort_members(draft);
  }

  const Model& model_;
  const Plumbing& plumbing_;
  LayerDetail detail_;
  const Progress& progress_;
};

}  // namespace

void regroup(const Model& model, const Plumbing& plumbing, LayerDetail detail, LayerDraft& draft,
             const Progress& progress) {
  Regrouper(model, plumbing, detail, progress).regroup(draft);
}

}  // namespace tare
