#include "core/analysis/structure/blocks.h"

#include <algorithm>
#include <map>
#include <optional>

#include "core/analysis/structure/op_category.h"
#include "core/ir/operator_traits.h"

namespace tare {
namespace {

using Parts = std::vector<uint32_t>;

/// These bound the work for each operator, and the depth of the tree.
constexpr size_t most_followers = 16;
constexpr size_t most_block_members = 256;
constexpr size_t most_side_members = 8;
constexpr size_t most_joined_paths = 32;
constexpr int deepest_block = 4;

constexpr size_t least_glue = 6;
constexpr size_t most_glue = 200;

bool has_part(const Parts& parts, uint32_t index) {
  return std::ranges::find(parts, index) != parts.end();
}

bool all_within(const Parts& indices, const Parts& parts) {
  return std::ranges::all_of(indices, [&](uint32_t index) { return has_part(parts, index); });
}

bool has_operator(const MemberGraph& graph, const Parts& parts, Trait traits) {
  return std::ranges::any_of(parts, [&](uint32_t index) {
    return graph.loose(index) && name_suggests(*graph.loose(index), traits);
  });
}

/// `start`, and the operators with these traits that work on its result alone. It ends where a
/// single value leaves, so that the five operators of a Gelu are all in it or none is.
Parts with_followers(MemberGraph& graph, uint32_t start, Trait traits) {
  Parts parts{start};
  size_t closed = 1;
  while (parts.size() <= most_followers) {
    uint32_t next = UINT32_MAX;
    for (uint32_t part : parts) {
      for (uint32_t reader : graph[part].readers) {
        const Node* node = graph.loose(reader);
        if (node && reader < next && !has_part(parts, reader) &&
            (name_suggests(*node, traits) || node->is("Identity")) &&
            all_within(graph[reader].sources, parts)) {
          next = reader;
        }
      }
    }
    if (next == UINT32_MAX) break;
    parts.push_back(next);
    if (std::all_of(parts.begin(), parts.end() - 1,
                    [&](uint32_t part) { return all_within(graph[part].readers, parts); })) {
      closed = parts.size();
    }
  }
  parts.resize(closed);
  return parts;
}

/// "Conv + BatchNorm + Relu". A bias is not worth a word.
std::string unit_name(MemberGraph& graph, const Parts& parts) {
  const bool is_gated = std::ranges::any_of(parts.begin() + 1, parts.end(), [&](uint32_t part) {
    return graph[part].sources.size() > 1;
  });
  std::string name = graph.loose(parts.front())->op_type;
  for (size_t i = 1; i < parts.size(); ++i) {
    const Node& node = *graph.loose(parts[i]);
    if (!name_suggests(node, Trait::activation | Trait::normalization)) continue;
    std::string word = node.op_type;
    if (word.ends_with("Normalization")) word.resize(word.size() - std::string("alization").size());
    if (is_gated && (word == "Erf" || word == "Tanh")) word = "Gelu";
    if (is_gated && word == "Sigmoid") word = "Swish";
    if (is_gated && word == "HardSigmoid") word = "HardSwish";
    name += " + " + word;
  }
  return name;
}

/// Paths that part at `fork` and meet at the first of `parts`.
struct Diamond {
  uint32_t fork = 0;
  Parts parts;
};

/// Walks back from a join, the latest member first, to the one that leads to all its inputs. A
/// member that is also read elsewhere is an input from the side, and stays outside.
std::optional<Diamond> diamond_before(MemberGraph& graph, uint32_t join) {
  const Parts& inputs = graph[join].sources;
  if (inputs.size() < 2 || inputs.size() > most_joined_paths) return std::nullopt;
  // For each member, one bit for each of the join's inputs that it leads to.
  std::map<uint32_t, uint64_t, std::greater<>> frontier;
  for (size_t i = 0; i < inputs.size(); ++i) frontier[inputs[i]] = uint64_t{1} << i;
  Parts parts{join};
  const auto is_inside = [&](uint32_t index) {
    return std::ranges::binary_search(parts, index, std::greater());
  };
  std::optional<uint32_t> fork;
  for (size_t most = most_block_members; !frontier.empty() && parts.size() < most;) {
    const auto [index, paths] = *frontier.begin();
    frontier.erase(frontier.begin());
    if (!fork && paths + 1 == uint64_t{1} << inputs.size()) {
      // Short branches from the side belong to the block even if they run before the fork.
      fork = index;
      most = parts.size() + most_side_members;
      continue;
    }
    if (index == MemberGraph::entry || index >= parts.back()) continue;
    if (graph[index].nesting >= deepest_block) continue;
    if (!std::ranges::all_of(graph[index].readers, is_inside)) continue;
    parts.push_back(index);
    for (uint32_t source : graph[index].sources) frontier[source] |= paths;
  }
  return fork ? std::optional(Diamond{*fork, parts}) : std::nullopt;
}

void append_parts(Parts& parts, const Parts& more) {
  parts.insert(parts.end(), more.begin(), more.end());
}

/// x / Sqrt(ReduceMean(x²) + epsilon), with the centring before it and the scale and bias after.
void group_norm(MemberGraph& graph, Diamond diamond) {
  Parts& parts = diamond.parts;
  const auto is_root = [&](uint32_t part) {
    return graph.loose(part) && graph.loose(part)->is("Sqrt");
  };
  if (!has_operator(graph, parts, Trait::reduction) || std::ranges::none_of(parts, is_root)) return;
  const Node* before = graph.loose(diamond.fork);
  if (before && before->is("Sub") && all_within(graph[diamond.fork].readers, parts)) {
    if (const auto centring = diamond_before(graph, diamond.fork)) {
      append_parts(parts, centring->parts);
    }
  }
  append_parts(parts, with_followers(graph, parts.front(), Trait::elementwise));
  graph.merge(parts, Layer::Kind::block, "norm");
}

std::string diamond_name(MemberGraph& graph, const Diamond& diamond) {
  const uint32_t join = diamond.parts.front();
  if (graph.loose(join)->is("Concat")) return "branches";
  if (graph.loose(join)->is("Mul")) {
    return has_operator(graph, diamond.parts, Trait::pooling | Trait::reduction) ? "squeeze-excite"
                                                                                 : "gate";
  }
  // The short way may have a projection on it.
  const bool has_shortcut = std::ranges::any_of(graph[join].sources, [&](uint32_t source) {
    return source == diamond.fork ||
           (graph[source].products <= 1 && graph[source].sources == Parts{diamond.fork});
  });
  if (!has_shortcut) return "branches";
  return std::ranges::any_of(diamond.parts, [&](uint32_t part) { return graph[part].attends; })
             ? "attention block"
             : "residual block";
}

void group_diamond(MemberGraph& graph, uint32_t join) {
  const Node* node = graph.loose(join);
  if (!node) return;
  const bool scales = node->is("Mul") || node->is("Div");
  if (!scales && !node->is("Add") && !node->is("Sum") && !node->is("Concat")) return;
  std::optional<Diamond> diamond = diamond_before(graph, join);
  if (!diamond) return;
  Parts& parts = diamond->parts;
  if (std::ranges::none_of(parts, [&](uint32_t part) { return graph[part].products > 0; })) {
    if (scales) group_norm(graph, *diamond);
  } else if (!node->is("Div")) {
    const std::string name = diamond_name(graph, *diamond);
    append_parts(parts, with_followers(graph, join, Trait::activation));
    graph.merge_numbered(parts, name);
  }
}

/// The most frequent operators, as in "Mul, CumSum, Less…". Mere changes of shape come last.
std::string glue_name(const MemberGraph& graph, const Parts& parts) {
  constexpr size_t most_named = 3;
  std::map<std::string, std::pair<bool, size_t>> ranks;
  for (uint32_t part : parts) {
    auto& [computes, count] = ranks[graph.loose(part)->op_type];
    computes = op_category(*graph.loose(part)) != OpCategory::shape;
    ++count;
  }
  std::string name;
  for (size_t i = 0; i < most_named && !ranks.empty(); ++i) {
    const auto top =
        std::ranges::max_element(ranks, {}, [](const auto& rank) { return rank.second; });
    name += (i == 0 ? "" : ", ") + top->first;
    ranks.erase(top);
  }
  return ranks.empty() ? name : name + "…";
}

}  // namespace

void group_blocks(MemberGraph& graph, const Progress& progress) {
  for (uint32_t index : graph.working()) {
    progress.check();
    if (!graph.loose(index) || graph[index].products == 0) continue;
    const Parts parts =
        with_followers(graph, index, Trait::elementwise | Trait::activation | Trait::normalization);
    if (parts.size() > 1) graph.merge(parts, Layer::Kind::block, unit_name(graph, parts));
  }
  for (uint32_t index : graph.working()) {
    progress.check();
    group_diamond(graph, index);
  }
}

void group_stages(MemberGraph& graph) {
  const Parts members = graph.working();
  std::vector<bool> seen(graph.size());
  std::map<uint32_t, Parts> stages;
  for (uint32_t first : members) {
    Parts parts;
    size_t products = 0;
    for (uint32_t next = first; !seen[next];) {
      seen[next] = true;
      parts.push_back(next);
      products += graph[next].products;
      const Parts& readers = graph[next].readers;
      if (readers.size() == 1 && graph[readers[0]].sources.size() == 1) next = readers[0];
    }
    // One stage for nearly everything would tell nothing.
    if (parts.size() > 1 && products > 1 && 4 * parts.size() < 3 * members.size()) {
      stages.emplace(parts.back(), parts);
    }
  }
  for (const auto& [end, parts] : stages) graph.merge_numbered(parts, "stage");
}

void group_glue(MemberGraph& graph) {
  const Parts members = graph.working();
  const auto is_glue = [&](uint32_t index) {
    return graph.loose(index) && graph[index].products == 0;
  };
  // How many other members lie on the longest way to the end. No such member lies between two
  // operators of one level, so grouping those makes no cycle.
  std::vector<uint32_t> levels(graph.size());
  for (auto index = members.rbegin(); index != members.rend(); ++index) {
    for (uint32_t reader : graph[*index].readers) {
      levels[*index] = std::max(levels[*index], levels[reader] + (is_glue(reader) ? 0 : 1));
    }
  }
  std::vector<bool> seen(graph.size());
  for (uint32_t first : members) {
    if (seen[first] || !is_glue(first)) continue;
    seen[first] = true;
    Parts parts{first};
    for (size_t i = 0; i < parts.size(); ++i) {
      for (const Parts* side : {&graph[parts[i]].sources, &graph[parts[i]].readers}) {
        for (uint32_t next : *side) {
          if (seen[next] || !is_glue(next) || levels[next] != levels[first]) continue;
          seen[next] = true;
          parts.push_back(next);
        }
      }
    }
    if (parts.size() >= least_glue && parts.size() <= most_glue && parts.size() < members.size()) {
      graph.merge(parts, Layer::Kind::block, glue_name(graph, parts));
    }
  }
}

}  // namespace tare
