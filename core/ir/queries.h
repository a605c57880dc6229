// Small questions about a model that passes, reports and views all ask.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/ir/model.h"

namespace tare {

/// The dense tensor that a value holds, as an initializer or as a Constant node's output. It may
/// be a default that callers can override. Null for other values.
TensorPtr stored_tensor(const Model& model, ValueId value);
/// As stored_tensor(), but null unless the value is the same on every run and is understood.
TensorPtr constant_tensor(const Model& model, ValueId value);
/// The same for a sparse tensor.
SparseTensorPtr stored_sparse_tensor(const Model& model, ValueId value);
/// Kernels of custom operators often insist that a weight is stored, not computed.
bool has_custom_reader(const Model& model, ValueId value);
/// Whether it is an initializer or the output of a Constant node.
bool is_weight(const Model& model, ValueId value);
/// The size of a weight's elements, dense or sparse; 0 for other values.
uint64_t weight_bytes(const Model& model, ValueId value);
/// Whether an initializer is only the default of a graph input.
bool is_overridable(const Model& model, ValueId value);
/// The nodes that passes may change: graph by graph, outer ones first, each in running order.
std::vector<NodeId> editable_nodes(const Model& model);
/// Every weight, graph by graph: initializers, then Constant nodes.
std::vector<ValueId> weights(const Model& model);
/// The declared type, or the type of the tensor that it stores.
Shared<Type> known_type(const Model& model, ValueId value);

/// Visits every stored tensor: initializers, attributes, and the two parts of sparse ones.
void for_each_tensor(const Model& model, const std::function<void(const TensorPtr&)>& visit);
/// The bytes of all of them, which is what loading the weights takes.
uint64_t total_weight_bytes(const Model& model);

/// The version that a graph's model or function imports for a domain.
std::optional<int64_t> opset_version(const Model& model, GraphId graph,
                                     std::string_view domain = "");
/// The function whose body this is, or null.
const Function* function_of(const Model& model, GraphId body);

/// Finds the function that a node calls.
class FunctionIndex {
 public:
  explicit FunctionIndex(const Model& model);
  /// Its body, or an empty id.
  GraphId callee(const Node& node) const;

 private:
  std::unordered_map<std::string, GraphId> bodies_;
};

/// The node's name, or else its first output's, or else its operator.
std::string node_label(const Model& model, NodeId node);
/// Where a graph is: "main", "If/then_branch", "function Scale".
std::string graph_label(const Model& model, GraphId graph);
/// The nodes that read a value, each once, in order of id.
std::vector<NodeId> readers(const Model& model, ValueId value);

}  // namespace tare
