#include "tests/support/schema_history.h"

#include <onnx/defs/schema.h>

namespace tare::testing {
namespace {

std::string example_of(onnx::AttributeProto::AttributeType type) {
  switch (type) {
    case onnx::AttributeProto::INT:
      return "1";
    case onnx::AttributeProto::INTS:
      return "[1]";
    case onnx::AttributeProto::FLOAT:
      return "1.0";
    case onnx::AttributeProto::FLOATS:
      return "[1.0]";
    case onnx::AttributeProto::STRING:
      return "\"linear\"";
    default:
      return "";
  }
}

}  // namespace

SchemaHistory schema_history() {
  SchemaHistory history;
  for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas_with_history()) {
    if (!schema.domain().empty()) continue;
    OperatorVersion& version = history[schema.Name()][schema.since_version()];
    version = {.since = schema.since_version(),
               .deprecated = schema.deprecated(),
               .least_inputs = static_cast<size_t>(schema.min_input()),
               .outputs = schema.outputs().size()};
    for (const auto& input : schema.inputs()) {
      std::set<std::string>& types = version.input_types.emplace_back();
      for (const onnx::DataType type : input.GetTypes()) types.insert(*type);
    }
    for (const auto& [name, attribute] : schema.attributes()) {
      version.attributes[name] = {attribute.required, attribute.default_value.SerializeAsString(),
                                  example_of(attribute.type)};
    }
  }
  return history;
}

}  // namespace tare::testing
