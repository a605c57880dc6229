#include "tests/fuzz/protobuf_view.h"

#include <algorithm>
#include <cstdint>

#include <onnx/checker.h>
#include <onnx/defs/schema.h>

namespace tare::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::RepeatedPtrField;
using onnx::AttributeProto;
using onnx::OpSchema;

void sort_by_encoding(RepeatedPtrField<onnx::NodeProto>& nodes) {
  std::vector<std::pair<std::string, onnx::NodeProto>> keyed;
  for (onnx::NodeProto& node : nodes) keyed.emplace_back(node.SerializeAsString(), std::move(node));
  std::ranges::sort(keyed, {}, &decltype(keyed)::value_type::first);
  for (int i = 0; i < nodes.size(); ++i) nodes[i] = std::move(keyed[i].second);
}

void canonicalize_tensor(onnx::TensorProto& tensor) {
  if (tensor.data_type() == 0) tensor.clear_data_type();
  if (tensor.data_location() != onnx::TensorProto::EXTERNAL) return;
  tensor.clear_external_data();
}

void canonicalize(Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) canonicalize(*reflection.MutableMessage(&message, field));
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i)
      canonicalize(*reflection.MutableRepeatedMessage(&message, field, i));
  }
  using google::protobuf::DynamicCastMessage;
  if (auto* graph = DynamicCastMessage<onnx::GraphProto>(&message)) {
    sort_by_encoding(*graph->mutable_node());
  } else if (auto* function = DynamicCastMessage<onnx::FunctionProto>(&message)) {
    sort_by_encoding(*function->mutable_node());
  } else if (auto* tensor = DynamicCastMessage<onnx::TensorProto>(&message)) {
    canonicalize_tensor(*tensor);
  } else if (auto* node = DynamicCastMessage<onnx::NodeProto>(&message)) {
    if (node->op_type().empty()) node->clear_op_type();
  } else if (auto* attribute = DynamicCastMessage<AttributeProto>(&message)) {
    if (attribute->name().empty()) attribute->clear_name();
  }
}

void declare_input(const OpSchema::FormalParameter& parameter, const std::string& name, int rank,
                   onnx::GraphProto& graph) {
  std::vector<std::string> types;
  for (const onnx::DataType type : parameter.GetTypes()) types.push_back(*type);
  std::ranges::sort(types);
  const auto takes = [&](const char* type) { return std::ranges::count(types, type) > 0; };
  if (takes("tensor(int64)") && !takes("tensor(float)")) {
    onnx::TensorProto& list = *graph.add_initializer();
    list.set_name(name);
    list.set_data_type(onnx::TensorProto::INT64);
    list.add_dims(1);
    list.add_int64_data(1);
    return;
  }
  onnx::ValueInfoProto& input = *graph.add_input();
  input.set_name(name);
  const std::string chosen = takes("tensor(float)") || types.empty() ? "tensor(float)" : types[0];
  onnx::TypeProto* type = input.mutable_type();
  if (chosen.starts_with("optional")) type = type->mutable_optional_type()->mutable_elem_type();
  if (chosen.starts_with("seq")) type = type->mutable_sequence_type()->mutable_elem_type();

  std::string element = chosen.substr(0, chosen.find(')')).substr(chosen.rfind('(') + 1);
  for (char& letter : element) letter = static_cast<char>(std::toupper(letter));
  auto number = onnx::TensorProto::FLOAT;
  static_cast<void>(onnx::TensorProto::DataType_Parse(element, &number));
  type->mutable_tensor_type()->set_elem_type(number);
  for (int axis = 0; axis < rank; ++axis)
    type->mutable_tensor_type()->mutable_shape()->add_dim()->set_dim_value(4);
}

void give_attribute(const OpSchema::Attribute& declared, onnx::NodeProto& node) {
  AttributeProto attribute = declared.default_value;
  if (!attribute.has_type()) {
    if (declared.type == AttributeProto::INT) attribute.set_i(1);
    if (declared.type == AttributeProto::FLOAT) attribute.set_f(1);
    if (declared.type == AttributeProto::STRING) attribute.set_s("ab,bc->ac");
    const int length = declared.name == "pads" ? 4 : 2;
    for (int i = 0; i < length && declared.type == AttributeProto::INTS; ++i) attribute.add_ints(1);
    if (attribute.ByteSizeLong() == 0 && !declared.required) return;
  }
  attribute.set_name(declared.name);
  attribute.set_type(declared.type);
  *node.add_attribute() = std::move(attribute);
}

std::string operator_model(const OpSchema& schema) {
  onnx::ModelProto model;
  model.set_ir_version(10);
  onnx::OperatorSetIdProto& opset = *model.add_opset_import();
  opset.set_domain(schema.domain());
  opset.set_version(schema.since_version());
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.set_name("g");
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type(schema.Name());
  node.set_domain(schema.domain());
  for (const OpSchema::FormalParameter& input : schema.inputs()) {
    node.add_input("i" + std::to_string(node.input_size()));
    declare_input(input, *node.input().rbegin(), node.input_size() <= 2 ? 4 : 1, graph);
  }
  while (node.output_size() < std::ssize(schema.outputs())) {
    node.add_output("o" + std::to_string(node.output_size()));
    graph.add_output()->set_name(*node.output().rbegin());
  }
  for (const auto& [name, attribute] : schema.attributes()) give_attribute(attribute, node);
  return model.SerializeAsString();
}

}  // namespace

std::optional<std::string> canonical_form(std::string_view bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) return std::nullopt;
  canonicalize(model);
  return model.SerializeAsString();
}

std::string objection_to(std::string_view bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) return "protobuf cannot parse it";
  try {
    onnx::checker::check_model(model);
    // Before IR 8 the checker passes over functions, however broken they are.
    if (model.ir_version() < 8 && !model.functions().empty()) {
      model.set_ir_version(8);
      for (onnx::FunctionProto& function : *model.mutable_functions()) function.mutable_domain();
      onnx::checker::check_model(model);
    }
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

std::vector<std::string> operator_models() {
  std::vector<std::string> models;
  for (const OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas_with_history())
    models.push_back(operator_model(schema));  // NOLINT(performance-inefficient-vector-operation)
  return models;
}

}  // namespace tare::fuzz
