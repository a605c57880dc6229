#include "tests/support/models.h"

#include <fmt/format.h>

#include "core/io/read/reader.h"
#include "core/io/write/model_encoder.h"
#include "core/io/write/wire_writer.h"
#include "core/ir/validate.h"

namespace tare::testing {
namespace {

std::string name_list(const Model& model, const std::vector<ValueId>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const ValueId value : values) names.push_back(value ? model.value(value).name : "");
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

Snapshot load_bytes(std::string_view bytes) {
  Progress progress;
  return read_model_bytes(std::string(bytes), progress);
}

Snapshot parse(std::string_view text) {
  return load_bytes(encode_text(text));
}

std::string saved_bytes(const Snapshot& model) {
  validate(*model);
  const WritePlan plan = plan_write(model, "model.onnx");
  return join(encode_model(*model, plan_locator(plan)));
}

std::string sketch(const Model& model, GraphId graph) {
  const std::vector<ValueId> initializers = model.initializers(graph);
  std::string text = initializers.empty() ? "" : "[" + name_list(model, initializers) + "]";
  const char* separator = initializers.empty() ? "" : " ";
  for (const NodeId id : model.nodes(graph)) {
    const Node& node = model.node(id);
    text +=
        fmt::format("{}{} = {}({})", std::exchange(separator, "; "), name_list(model, node.outputs),
                    node.op_type, name_list(model, node.inputs));
    for (const GraphId subgraph : node.subgraphs()) text += "{" + sketch(model, subgraph) + "}";
  }
  return text;
}

ValueId value_named(const Model& model, std::string_view name) {
  for (ValueId id{0}; id.index < model.value_limit(); ++id.index) {
    if (model.contains(id) && model.value(id).name == name) return id;
  }
  throw std::runtime_error(fmt::format("no value is named {}", name));
}

NodeId node_named(const Model& model, std::string_view name) {
  for (NodeId id{0}; id.index < model.node_limit(); ++id.index) {
    if (model.contains(id) && model.node(id).name == name) return id;
  }
  throw std::runtime_error(fmt::format("no node is named {}", name));
}

}  // namespace tare::testing
