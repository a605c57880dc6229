#include "core/onnx/schemas.h"

#include <algorithm>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "core/ir/queries.h"
#include "core/onnx/native_schema.h"
#include "core/onnx/newer_opsets.h"

namespace tare {
namespace {

std::vector<ParameterSchema> convert_parameters(
    const std::vector<onnx::OpSchema::FormalParameter>& parameters) {
  std::vector<ParameterSchema> result;
  result.reserve(parameters.size());
  for (const auto& parameter : parameters) {
    result.push_back({parameter.GetName(), parameter.GetDescription(),
                      parameter.GetOption() == onnx::OpSchema::Optional,
                      parameter.GetOption() == onnx::OpSchema::Variadic});
  }
  return result;
}

std::string default_text(const onnx::AttributeProto& value) {
  if (value.has_i()) return std::to_string(value.i());
  if (value.has_f()) return fmt::format("{}", value.f());
  if (value.ints_size() > 0) return fmt::format("[{}]", fmt::join(value.ints(), ", "));
  return std::string(value.s());
}

OperatorSchema convert_schema(const onnx::OpSchema& schema) {
  OperatorSchema result{schema.since_version(), schema.doc() ? schema.doc() : "",
                        convert_parameters(schema.inputs()), convert_parameters(schema.outputs())};
  for (const auto& [name, attribute] : schema.attributes()) {
    result.attributes.push_back({name, attribute.description,
                                 static_cast<AttributeKind>(attribute.type), attribute.required,
                                 default_text(attribute.default_value)});
  }
  std::ranges::sort(result.attributes, {}, &AttributeSchema::name);
  return result;
}

std::string parameter_name(const std::vector<ParameterSchema>& parameters, size_t index) {
  if (parameters.empty()) return "";
  const size_t last = parameters.size() - 1;
  if (index >= last && parameters[last].variadic) {
    return fmt::format("{}[{}]", parameters[last].name, index - last);
  }
  return index <= last ? parameters[index].name : "";
}

}  // namespace

const onnx::OpSchema* native_schema(const Model& model, GraphId graph, std::string_view domain,
                                    const std::string& op) {
  const std::string key(is_standard_domain(domain) ? "" : domain);
  const auto& known = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto versions = known.find(key);
  const std::optional<int64_t> version = opset_version(model, graph, domain);
  if (versions == known.end() || !version) return nullptr;
  const int64_t last = versions->second.second;
  if (*version > last && (!key.empty() || schema_fit(op, *version) == SchemaFit::unknown))
    return nullptr;
  return onnx::OpSchemaRegistry::Schema(op, static_cast<int>(std::min(*version, last)), key);
}

std::string OperatorSchema::input_name(size_t index) const {
  return parameter_name(inputs, index);
}

std::string OperatorSchema::output_name(size_t index) const {
  return parameter_name(outputs, index);
}

const OperatorSchema* find_schema(const Model& model, NodeId node) {
  const Node& record = model.node(node);
  return find_schema(model, record.graph, record.domain, record.op_type);
}

const OperatorSchema* find_schema(const Model& model, GraphId graph, std::string_view domain,
                                  const std::string& op) {
  const onnx::OpSchema* native = native_schema(model, graph, domain, op);
  if (native == nullptr) return nullptr;
  static std::mutex mutex;
  static std::map<const onnx::OpSchema*, OperatorSchema> converted;
  const std::lock_guard lock(mutex);
  const auto [place, is_new] = converted.try_emplace(native);
  if (is_new) place->second = convert_schema(*native);
  return &place->second;
}

int first_opset_of(const std::string& op) {
  int first = 0;
  for (const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(op); schema != nullptr;
       schema = onnx::OpSchemaRegistry::Schema(op, first - 1))
    first = schema->since_version();
  return first;
}

bool operator_accepts(const Model& model, GraphId graph, std::string_view op, size_t input,
                      ElementType type) {
  const onnx::OpSchema* schema = native_schema(model, graph, "", std::string(op));
  if (schema == nullptr || input >= schema->inputs().size()) return false;
  const std::string name = type == ElementType::float32   ? "float"
                           : type == ElementType::float64 ? "double"
                                                          : type_name(type);
  return std::ranges::any_of(schema->inputs()[input].GetTypes(),
                             [&](onnx::DataType each) { return *each == "tensor(" + name + ")"; });
}

}  // namespace tare
