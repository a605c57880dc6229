#include "core/ir/sorting.h"

#include <unordered_map>

#include "core/base/error.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"

namespace tare {

void sort_nodes(ModelBuilder& builder, GraphId graph) {
  const Model& model = builder.model();
  struct Visit {
    NodeId node;
    std::vector<ValueId> reads;
    size_t next = 0;
  };
  std::vector<Visit> path;
  std::unordered_map<NodeId, bool> placed;
  const auto enter = [&](NodeId node) {
    const auto [state, is_new] = placed.emplace(node, false);
    if (is_new) {
      path.push_back({node, values_read(model, node)});
    } else if (!state->second) {
      fail("its nodes form a cycle: \"{}\" depends on its own result", node_label(model, node));
    }
  };

  for (const NodeId start : model.nodes(graph)) {
    enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next == visit.reads.size()) {
        placed[visit.node] = true;
        builder.move_node(visit.node);
        path.pop_back();
        continue;
      }
      const Value& read = model.value(visit.reads[visit.next++]);
      if (read.graph == graph && read.producer) enter(read.producer);
    }
  }
}

}  // namespace tare
