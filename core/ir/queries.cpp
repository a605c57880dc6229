#include "core/ir/queries.h"

#include <algorithm>

#include <fmt/format.h>

namespace tare {
namespace {

/// The attribute that gives a Constant node's value, if `value` is such a node's output.
const Attribute* constant_attribute(const Model& model, ValueId value) {
  const NodeId producer = model.value(value).producer;
  if (!producer) return nullptr;
  const Node& node = model.node(producer);
  if (!node.is("Constant") || node.attributes.size() != 1 || node.outputs.size() != 1)
    return nullptr;
  return node.attributes[0].is_reference() ? nullptr : node.attributes.data();
}

template <typename T>
std::vector<T> exactly_one(std::vector<T> items) {
  items.resize(1);
  return items;
}

TensorPtr attribute_as_tensor(const Attribute& attribute) {
  const auto length = [](const auto& items) { return Dims{std::ssize(items)}; };
  switch (attribute.kind) {
    case AttributeKind::tensor:
      return attribute.tensors.empty() ? nullptr : attribute.tensors[0];
    case AttributeKind::real:
      return make_tensor(ElementType::float32, {}, exactly_one(attribute.reals));
    case AttributeKind::reals:
      return make_tensor(ElementType::float32, length(attribute.reals), attribute.reals);
    case AttributeKind::integer:
      return make_tensor(ElementType::int64, {}, exactly_one(attribute.integers));
    case AttributeKind::integers:
      return make_tensor(ElementType::int64, length(attribute.integers), attribute.integers);
    case AttributeKind::string:
      return make_string_tensor({}, exactly_one(attribute.strings));
    case AttributeKind::strings:
      return make_string_tensor(length(attribute.strings), attribute.strings);
    default:
      return nullptr;
  }
}

std::string function_key(std::string_view domain, std::string_view name,
                         std::string_view overload) {
  if (is_standard_domain(domain)) domain = "";
  return fmt::format("{}:{}:{}{}{}", domain.size(), name.size(), domain, name, overload);
}

std::string nested_graph_step(const Model& model, GraphId graph) {
  const Node& owner = model.node(model.graph(graph).owner);
  const std::string& holder = owner.name.empty() ? owner.op_type : owner.name;
  for (const Attribute& attribute : owner.attributes) {
    const auto found = std::ranges::find(attribute.graphs, graph);
    if (found == attribute.graphs.end()) continue;
    if (attribute.kind == AttributeKind::graph) return holder + "/" + attribute.name;
    return fmt::format("{}/{}[{}]", holder, attribute.name, found - attribute.graphs.begin());
  }
  return holder;
}

}  // namespace

TensorPtr stored_tensor(const Model& model, ValueId value) {
  if (!value) return nullptr;
  const Attribute* attribute = constant_attribute(model, value);
  return attribute ? attribute_as_tensor(*attribute) : model.value(value).initializer;
}

SparseTensorPtr stored_sparse_tensor(const Model& model, ValueId value) {
  const Attribute* attribute = constant_attribute(model, value);
  if (attribute && !attribute->rare->sparse_tensors.empty())
    return attribute->rare->sparse_tensors[0];
  return model.value(value).sparse_initializer;
}

bool has_custom_reader(const Model& model, ValueId value) {
  return std::ranges::any_of(model.value(value).uses,
                             [&](const Use& use) { return !model.node(use.node).is_standard(); });
}

TensorPtr constant_tensor(const Model& model, ValueId value) {
  TensorPtr tensor = stored_tensor(model, value);
  if (!tensor || tensor->opaque || !tensor->data->readable()) return nullptr;
  // Training updates weights through their names, which pins them.
  const bool trained = model.value(value).pinned && !model.header().trainings.empty();
  return trained || is_overridable(model, value) ? nullptr : tensor;
}

bool is_weight(const Model& model, ValueId value) {
  return value && (model.value(value).is_initializer() || constant_attribute(model, value));
}

uint64_t weight_bytes(const Model& model, ValueId value) {
  if (!is_weight(model, value)) return 0;
  if (const TensorPtr dense = stored_tensor(model, value)) return dense->bytes();
  const SparseTensorPtr sparse = stored_sparse_tensor(model, value);
  return sparse ? sparse->bytes() : 0;
}

bool is_overridable(const Model& model, ValueId value) {
  const Value& record = model.value(value);
  // A nested graph's inputs are positional, so its owner may feed them in any IR version.
  return record.is_input && record.is_initializer() &&
         (model.ir_version() >= 4 || record.graph != main_graph);
}

std::vector<NodeId> editable_nodes(const Model& model) {
  std::vector<NodeId> nodes;
  for (const GraphId graph : model.graphs()) {
    if (model.graph(graph).editable)
      std::ranges::copy(model.nodes(graph), std::back_inserter(nodes));
  }
  return nodes;
}

std::vector<ValueId> weights(const Model& model) {
  std::vector<ValueId> found;
  for (const GraphId graph : model.graphs()) {
    std::ranges::copy(model.initializers(graph), std::back_inserter(found));
    for (const NodeId node : model.nodes(graph)) {
      const ValueId output = model.node(node).output(0);
      if (model.node(node).inputs.empty() && is_weight(model, output)) found.push_back(output);
    }
  }
  return found;
}

Shared<Type> known_type(const Model& model, ValueId value) {
  const Shared<Type>& declared = model.value(value).type;
  if (declared && (!is_weight(model, value) || is_overridable(model, value))) return declared;
  if (const TensorPtr dense = stored_tensor(model, value))
    return tensor_type(dense->type, dense->dims);
  const SparseTensorPtr sparse = stored_sparse_tensor(model, value);
  if (sparse && sparse->values && !declared) return tensor_type(sparse->values->type, sparse->dims);
  return declared;
}

void for_each_tensor(const Model& model, const std::function<void(const TensorPtr&)>& visit) {
  const auto visit_sparse = [&](const SparseTensorPtr& sparse) {
    if (sparse && sparse->values) visit(sparse->values);
    if (sparse && sparse->indices) visit(sparse->indices);
  };
  const auto visit_attributes = [&](const std::vector<Attribute>& attributes) {
    for (const Attribute& attribute : attributes) {
      for (const TensorPtr& tensor : attribute.tensors) visit(tensor);
      std::ranges::for_each(attribute.rare->sparse_tensors, visit_sparse);
    }
  };
  for (const GraphId graph : model.graphs()) {
    for (const ValueId id : model.initializers(graph)) {
      if (model.value(id).initializer) visit(model.value(id).initializer);
      visit_sparse(model.value(id).sparse_initializer);
    }
    for (const NodeId node : model.nodes(graph)) visit_attributes(model.node(node).attributes);
  }
  for (const Function& function : model.functions()) visit_attributes(function.attribute_defaults);
}

uint64_t total_weight_bytes(const Model& model) {
  uint64_t bytes = 0;
  for_each_tensor(model, [&](const TensorPtr& tensor) { bytes += tensor->bytes(); });
  return bytes;
}

std::optional<int64_t> opset_version(const Model& model, GraphId graph, std::string_view domain) {
  if (is_standard_domain(domain)) domain = "";
  const auto among = [&](const std::vector<Opset>& opsets) {
    // Of two imports of one domain, the last counts, as in ONNX Runtime and ONNX's checker.
    const auto found = std::ranges::find(opsets.rbegin(), opsets.rend(), domain, &Opset::key);
    return found == opsets.rend() ? std::nullopt : found->version;
  };
  while (model.graph(graph).parent) graph = model.graph(graph).parent;
  const Function* function = function_of(model, graph);
  const auto own = function ? among(function->opsets) : std::nullopt;
  return own ? own : among(model.header().opsets);
}

const Function* function_of(const Model& model, GraphId body) {
  // Functions are listed in the order in which their bodies were added.
  const auto found = std::ranges::lower_bound(model.functions(), body, {}, &Function::body);
  return found != model.functions().end() && found->body == body ? &*found : nullptr;
}

FunctionIndex::FunctionIndex(const Model& model) {
  for (const Function& each : model.functions()) {
    bodies_[function_key(each.domain.value_or(""), each.name.value_or(""),
                         each.overload.value_or(""))] = each.body;
  }
}

GraphId FunctionIndex::callee(const Node& node) const {
  if (bodies_.empty()) return {};
  const auto found = bodies_.find(function_key(node.domain, node.op_type, *node.overload));
  return found == bodies_.end() ? GraphId{} : found->second;
}

std::string node_label(const Model& model, NodeId node) {
  const Node& record = model.node(node);
  if (!record.name.empty()) return record.name;
  for (const ValueId output : record.outputs) {
    if (output) return model.value(output).name;
  }
  return record.op_type;
}

std::string graph_label(const Model& model, GraphId graph) {
  const Graph& record = model.graph(graph);
  switch (record.kind) {
    case Graph::Kind::main:
      return "main";
    case Graph::Kind::function: {
      const Function* function = function_of(model, graph);
      return function ? "function " + function->name.value_or("") : "function";
    }
    case Graph::Kind::detached:
      return record.parent == main_graph ? "training"
                                         : graph_label(model, record.parent) + "/default";
    case Graph::Kind::nested:
      break;
  }
  std::string step = nested_graph_step(model, graph);
  if (record.parent == main_graph) return step;
  return graph_label(model, record.parent) + (step.starts_with('/') ? "" : "/") + step;
}

std::vector<NodeId> readers(const Model& model, ValueId value) {
  std::vector<NodeId> nodes;
  for (const Use& use : model.value(value).uses) nodes.push_back(use.node);
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

}  // namespace tare
