// Fills a NestedGraph's layer graphs, in time linear in the number of links.
#pragma once

#include <unordered_map>
#include <vector>

#include "ui/graph/scene/nested_graph.h"

namespace tare::ui {

class NestedGraphBuilder {
 public:
  NestedGraphBuilder(NestedGraph& nested_graph, const Progress& progress);

  void build();

 private:
  /// The link that a layer graph has for the value being wired.
  struct Current {
    ValueId value;
    size_t link = 0;
  };

  Spot add_item(LayerId layer, Item item);
  void add_layer_item(LayerId layer);
  void add_operators(GraphId graph);
  void add_terminals(GraphId graph);
  void add_loose_weights();
  LayerId terminal_home(GraphId graph, LayerId wanted) const;

  void wire(ValueId id, Spot source);
  void start_link(ValueId value, LayerId layer, uint32_t source);
  void add_target(LayerId layer, uint32_t item);
  Spot enter(ValueId value, Spot reader);

  void stack_terminals(LayerId layer);
  void add_up();

  NestedGraph& nested_graph_;
  const Progress& progress_;
  const Model& model_;
  const Layers& layers_;
  std::vector<Current> current_;
  std::unordered_multimap<ValueId, Spot> outputs_;
};

}  // namespace tare::ui
