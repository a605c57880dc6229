// Shares the selection with the graph, which unlike the document can also select a layer.
#pragma once

#include "core/analysis/size/ledger.h"

namespace tare::ui {

class GraphPage;

/// The value if it has one, else the node, else the layer. Ids are those of a ledger.
struct ModelPart {
  LayerId layer;
  NodeId node;
  ValueId value;
};

void select_part(GraphPage& graph, const Ledger& ledger, const ModelPart& part);
/// Also brings the graph to the front, and the part into its view.
void reveal_part(GraphPage& graph, const Ledger& ledger, const ModelPart& part);
/// With the layer that holds it. A node that reads weights comes with the largest as its value.
ModelPart selected_part(const GraphPage& graph, const Ledger& ledger);

}  // namespace tare::ui
