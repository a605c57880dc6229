#include "core/onnx/node_inference.h"

#include <deque>
#include <list>
#include <utility>

#include "core/base/error.h"
#include "core/io/type_codec.h"
#include "core/ir/limits.h"
#include "core/onnx/native_schema.h"
#include "core/onnx/newer_opsets.h"

namespace tare {
namespace {

void fill_type(const Type& type, onnx::TypeProto& proto) {
  if (type.kind != Type::Kind::tensor) {
    if (!proto.ParseFromString(encode_type(type))) proto.Clear();
    return;
  }
  onnx::TypeProto::Tensor& tensor = *proto.mutable_tensor_type();
  tensor.set_elem_type(static_cast<int32_t>(type.element));
  if (!type.shape) return;
  onnx::TensorShapeProto& shape = *tensor.mutable_shape();
  for (const Dim& dim : *type.shape) {
    auto* added = shape.add_dim();
    if (dim.size) {
      added->set_dim_value(*dim.size);
    } else if (!dim.symbol.empty()) {
      added->set_dim_param(dim.symbol);
    }
  }
}

Type plain_type(const onnx::TypeProto& proto) {
  if (proto.value_case() == onnx::TypeProto::VALUE_NOT_SET) return {};
  if (!proto.has_tensor_type()) return decode_type(proto.SerializeAsString());
  Type type{Type::Kind::tensor, static_cast<ElementType>(proto.tensor_type().elem_type())};
  if (!proto.tensor_type().has_shape()) return type;
  type.shape.emplace();
  for (const auto& dim : proto.tensor_type().shape().dim()) {
    type.shape->push_back(dim.has_dim_value() ? Dim{dim.dim_value()}
                                              : Dim{.symbol = std::string(dim.dim_param())});
  }
  return type;
}

void fill_tensor(const Tensor& tensor, onnx::TensorProto& proto) {
  proto.set_data_type(static_cast<int32_t>(tensor.type));
  proto.mutable_dims()->Add(tensor.dims.begin(), tensor.dims.end());
  if (tensor.bytes() > small_tensor_bytes || !tensor.data->readable()) return;
  if (tensor.type != ElementType::string) return proto.set_raw_data(tensor.data->read_all());
  for (const std::string& item : string_items(tensor)) proto.add_string_data(item);
}

void fill_attribute(const Attribute& attribute, onnx::AttributeProto& proto) {
  // Types are among the fields that are kept encoded.
  const bool is_type =
      attribute.kind == AttributeKind::type || attribute.kind == AttributeKind::types;
  if (is_type && !proto.ParseFromString(attribute.extras->other_fields)) proto.Clear();
  proto.set_name(attribute.name);
  proto.set_type(static_cast<onnx::AttributeProto::AttributeType>(attribute.kind));
  switch (attribute.kind) {
    case AttributeKind::integer:
      return proto.set_i(attribute.integers.empty() ? 0 : attribute.integers[0]);
    case AttributeKind::real:
      return proto.set_f(attribute.reals.empty() ? 0 : attribute.reals[0]);
    case AttributeKind::string:
      return proto.set_s(attribute.strings.empty() ? "" : attribute.strings[0]);
    case AttributeKind::graph:
      proto.mutable_g();
      return;
    case AttributeKind::sparse_tensor:
      proto.mutable_sparse_tensor();
      return;
    default:
      proto.mutable_ints()->Add(attribute.integers.begin(), attribute.integers.end());
      proto.mutable_floats()->Add(attribute.reals.begin(), attribute.reals.end());
      for (const std::string& text : attribute.strings) proto.add_strings(text);
      for (const TensorPtr& tensor : attribute.tensors) {
        fill_tensor(*tensor, attribute.kind == AttributeKind::tensor ? *proto.mutable_t()
                                                                     : *proto.add_tensors());
      }
  }
}

class SubgraphBridge final : public onnx::GraphInferencer {
 public:
  SubgraphBridge(GraphId graph, const SubgraphInference& infer) : graph_(graph), infer_(infer) {}

  std::vector<const onnx::TypeProto*> doInferencing(
      const std::vector<const onnx::TypeProto*>& input_types,
      const std::vector<const onnx::TensorProto*>& /*input_data*/) override {
    std::vector<Type> inputs;
    inputs.reserve(input_types.size());
    for (const onnx::TypeProto* type : input_types)
      inputs.push_back(type ? plain_type(*type) : Type{});
    std::vector<const onnx::TypeProto*> result;
    for (const Type& type : infer_(graph_, inputs)) {
      fill_type(type, outputs_.emplace_back());
      result.push_back(&outputs_.back());
    }
    return result;
  }

 private:
  GraphId graph_;
  const SubgraphInference& infer_;
  std::deque<onnx::TypeProto> outputs_;
};

class NodeBridge final : public onnx::InferenceContext {
 public:
  NodeBridge(const Node& node, std::span<const InferenceInput> inputs,
             const SubgraphInference& infer)
      : node_(node),
        inputs_(inputs),
        infer_(infer),
        input_types_(inputs.size()),
        outputs_(node.outputs.size()) {
    proto_.set_op_type(node.op_type);
    for (const ValueId input : node.inputs) proto_.add_input(input ? "v" : "");
    for (const ValueId output : node.outputs) proto_.add_output(output ? "v" : "");
    for (const Attribute& attribute : node.attributes)
      fill_attribute(attribute, *proto_.add_attribute());
    for (size_t i = 0; i < inputs.size(); ++i) fill_type(inputs[i].type, input_types_[i]);
  }

  const onnx::NodeProto& proto() const { return proto_; }
  const std::vector<size_t>& consulted() const { return consulted_; }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    for (const onnx::AttributeProto& attribute : proto_.attribute()) {
      if (attribute.name() == name) return &attribute;
    }
    return nullptr;
  }
  size_t getNumInputs() const override { return inputs_.size(); }
  const onnx::TypeProto* getInputType(size_t index) const override {
    return inputs_[checked(index)].type.kind == Type::Kind::unknown ? nullptr
                                                                    : &input_types_[index];
  }
  const onnx::TensorProto* getInputData(size_t index) const override {
    consulted_.push_back(checked(index));
    if (!inputs_[index].data) return nullptr;
    fill_tensor(*inputs_[index].data, data_.emplace_back());
    return &data_.back();
  }
  size_t getNumOutputs() const override { return outputs_.size(); }
  onnx::TypeProto* getOutputType(size_t index) override { return &outputs_.at(index); }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& name) override {
    const Attribute* attribute = node_.attribute(name);
    if (attribute == nullptr || attribute->graphs.empty()) return nullptr;
    return &subgraphs_.emplace_back(attribute->graphs[0], infer_);
  }
  const onnx::SparseTensorProto* getInputSparseData(size_t /*index*/) const override {
    return nullptr;
  }
  const onnx::TensorShapeProto* getSymbolicInput(size_t /*index*/) const override {
    return nullptr;
  }

 private:
  size_t checked(size_t index) const {
    if (index >= inputs_.size()) throw std::out_of_range("an input is missing");
    return index;
  }

  const Node& node_;
  std::span<const InferenceInput> inputs_;
  const SubgraphInference& infer_;
  onnx::NodeProto proto_;
  std::vector<onnx::TypeProto> input_types_;
  std::vector<onnx::TypeProto> outputs_;
  mutable std::list<onnx::TensorProto> data_;
  mutable std::vector<size_t> consulted_;
  std::list<SubgraphBridge> subgraphs_;
};

/// libonnx multiplies sizes such as `blocksize` unchecked, and then divides by what wrapped to 0.
bool has_vast_attribute(const Node& node) {
  if (!node.is_standard() || node.is("Slice") || node.is("Shape") || node.is("Constant"))
    return false;
  return std::ranges::any_of(node.attributes, [](const Attribute& attribute) {
    return !std::ranges::all_of(attribute.integers, std::in_range<int32_t, int64_t>);
  });
}

/// libonnx would build a shape with as many dimensions as such a list is declared to have.
bool has_vast_shape_input(const Node& node, std::span<const InferenceInput> inputs) {
  const bool has_data = node.is("Reshape") || node.is("Expand") || node.is("Resize") ||
                        node.is("Col2Im") || node.is("AffineGrid");
  if (inputs.empty() || (!has_data && !node.is("ConstantOfShape"))) return false;
  return std::ranges::any_of(inputs.subspan(has_data ? 1 : 0), [](const InferenceInput& input) {
    const std::optional<Shape>& shape = input.type.shape;
    return shape && !shape->empty() &&
           std::cmp_greater(shape->front().size.value_or(0), 2 * limits::rank);
  });
}

std::string without_prefix(std::string_view message) {
  if (message.starts_with('['))
    message.remove_prefix(std::min(message.size(), message.find("] ") + 2));
  return std::string(message);
}

}  // namespace

NodeInference infer_node(const Model& model, const Node& node,
                         std::span<const InferenceInput> inputs,
                         const SubgraphInference& infer_subgraph) {
  NodeInference result{std::vector<Type>(node.outputs.size())};
  const onnx::OpSchema* schema = native_schema(model, node.graph, node.domain, node.op_type);
  if (schema == nullptr) return result;
  NodeBridge bridge(node, inputs, infer_subgraph);
  try {
    schema->Verify(bridge.proto());
    if (has_vast_attribute(node) || has_vast_shape_input(node, inputs)) return result;
    // Inference functions take an input without a type for an omitted one, or dereference it.
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (node.inputs[i] && inputs[i].type.kind == Type::Kind::unknown) return result;
    }
    // An older schema would reject what a newer opset allows: more types, and Gemm's other ranks.
    const bool is_newer = schema_fit(model, node) == SchemaFit::compatible;
    if (is_newer && node.is("Gemm") && inputs[0].type.shape.value_or(Shape{}).size() != 2) {
      result.outputs[0] = {Type::Kind::tensor, inputs[0].type.element};
      return result;
    }
    schema->GetTypeAndShapeInferenceFunction()(bridge);
    if (!is_newer) schema->CheckInputOutputType(bridge);
    result.consulted = bridge.consulted();
    for (size_t i = 0; i < result.outputs.size(); ++i)
      result.outputs[i] = plain_type(*bridge.getOutputType(i));
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    result.problem = without_prefix(error.what());
  }
  return result;
}

}  // namespace tare
