// libonnx's checker and type inference, for one node at a time. The caller walks the graph, so no
// copy of the model is made and no large payload is read.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/ir/model.h"

namespace tare {

struct InferenceInput {
  /// Of unknown kind for an omitted input too.
  Type type;
  /// Its value, if that is known and small.
  TensorPtr data;
};

struct NodeInference {
  /// One for each output; unknown where nothing could be inferred.
  std::vector<Type> outputs;
  /// What is wrong with the node or its inputs, if anything.
  std::string problem;
  /// The inputs whose values were asked for, given or not.
  std::vector<size_t> consulted;
};

/// Gives a subgraph's output types for these input types.
using SubgraphInference = std::function<std::vector<Type>(GraphId, const std::vector<Type>&)>;

/// `node` may be a copy with its attribute references resolved.
NodeInference infer_node(const Model& model, const Node& node,
                         std::span<const InferenceInput> inputs,
                         const SubgraphInference& infer_subgraph);

}  // namespace tare
