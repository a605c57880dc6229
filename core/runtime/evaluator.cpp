#include "core/runtime/evaluator.h"

#include <algorithm>
#include <unordered_set>

#include "core/ir/model_builder.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"

namespace tare {
namespace {

class Evaluator {
 public:
  Evaluator(const Model& model, Backend& backend, Progress& progress)
      : model_(model), backend_(backend), progress_(progress) {}

  Evaluation run(std::span<const NodeId> nodes) && {
    // The worker holds a batch's inputs and outputs in memory.
    constexpr uint64_t batch_bytes = uint64_t{32} << 20;
    while (!nodes.empty()) {
      size_t count = 0;
      for (uint64_t bytes = 0; count < nodes.size() && bytes < batch_bytes &&
                               root_of(nodes[count]) == root_of(nodes[0]);
           ++count) {
        for (const ValueId input : model_.node(nodes[count]).inputs)
          bytes += weight_bytes(model_, input);
      }
      run_or_split(nodes.first(count));
      nodes = nodes.subspan(count);
    }
    return std::move(result_);
  }

 private:
  GraphId root_of(NodeId node) const { return root_graph(model_, model_.node(node).graph); }

  TensorPtr tensor_of(ValueId value) const {
    const auto computed = result_.values.find(value);
    return computed == result_.values.end() ? constant_tensor(model_, value) : computed->second;
  }

  /// What decides whether a runtime has a kernel, as far as it is known yet.
  std::string signature(NodeId id) const {
    std::string text = model_.node(id).op_type;
    for (const ValueId input : model_.node(id).inputs) {
      const TensorPtr tensor = tensor_of(input);
      text += " " + (tensor ? type_name(tensor->type) : "?");
    }
    for (const Attribute& attribute : model_.node(id).attributes) text += " " + describe(attribute);
    return text;
  }

  void run_or_split(std::span<const NodeId> wanted) {
    constexpr int most_crashes = 32;
    const std::vector<NodeId> nodes = runnable(wanted);
    if (nodes.empty()) return;
    std::string reason;
    try {
      return run_batch(nodes);
    } catch (const ModelRejected& rejection) {
      reason = rejection.what();
    } catch (const BackendCrashed& crash) {
      // One node can do this, such as a division by zero in a branch that never runs. Not all can.
      if (++crashes_ > most_crashes) throw;
      reason = crash.what();
    } catch (const BackendExhausted& shortage) {
      // Fewer nodes at a time may fit.
      if (++crashes_ > most_crashes) throw;
      reason = shortage.what();
    }
    if (nodes.size() == 1) {
      result_.refusals[nodes[0]] = refused_operators_[signature(nodes[0])] = reason;
      return;
    }
    run_or_split(std::span(nodes).first(nodes.size() / 2));
    run_or_split(std::span(nodes).subspan(nodes.size() / 2));
  }

  /// Leaves out what follows from a refusal, and operators that were refused before.
  std::vector<NodeId> runnable(std::span<const NodeId> nodes) {
    std::vector<NodeId> chosen;
    std::unordered_set<ValueId> coming;
    for (const NodeId id : nodes) {
      const Node& node = model_.node(id);
      if (const auto refused = refused_operators_.find(signature(id));
          refused != refused_operators_.end()) {
        result_.refusals[id] = refused->second;
      } else if (std::ranges::all_of(node.inputs, [&](ValueId each) {
                   return !each || coming.contains(each) || tensor_of(each);
                 })) {
        chosen.push_back(id);
        coming.insert(node.outputs.begin(), node.outputs.end());
      }
    }
    return chosen;
  }

  Header batch_header(std::span<const NodeId> nodes) const {
    std::map<std::string, int64_t> versions{
        {"", opset_version(model_, root_of(nodes[0])).value_or(1)}};
    for (const NodeId id : nodes) {
      const Node& node = model_.node(id);
      if (!node.is_standard())
        versions[node.domain] = opset_version(model_, node.graph, node.domain).value_or(1);
    }
    Header header{.ir_version = std::max<int64_t>(4, model_.ir_version())};
    for (const auto& [domain, version] : versions) header.opsets.push_back({domain, version});
    return header;
  }

  void run_batch(std::span<const NodeId> nodes) {
    ModelBuilder builder;
    builder.set_header(batch_header(nodes));
    builder.edit(main_graph).name = "constants";
    std::unordered_map<ValueId, ValueId> inner;
    std::unordered_map<std::string, ValueId> outer;
    const auto add = [&](ValueId value, TensorPtr tensor) {
      const std::string name = "v" + std::to_string(value.index);
      outer[name] = value;
      return inner[value] = builder.add_value(
                 {.name = name, .graph = main_graph, .initializer = std::move(tensor)});
    };
    std::vector<ValueInfo> outputs;
    for (const NodeId id : nodes) {
      const Node& source = model_.node(id);
      Node node{.op_type = source.op_type,
                .inputs = source.inputs,
                .outputs = source.outputs,
                .attributes = source.attributes,
                .domain = source.domain,
                .graph = main_graph};
      for (ValueId& input : node.inputs) {
        if (input) input = inner.contains(input) ? inner[input] : add(input, tensor_of(input));
      }
      for (ValueId& output : node.outputs) {
        if (output) outputs.push_back({output = add(output, nullptr)});
      }
      builder.add_node(std::move(node));
    }
    builder.set_graph_outputs(main_graph, std::move(outputs));

    const auto session = backend_.open(
        builder.snapshot(), {.optimizing = false, .memory_budget = UINT64_MAX}, progress_);
    const RunResult computed = session->run({}, progress_);
    for (const auto& [name, tensor] : computed.outputs) {
      if (outer.contains(name)) result_.values[outer[name]] = tensor;
    }
  }

  const Model& model_;
  Backend& backend_;
  Progress& progress_;
  Evaluation result_;
  int crashes_ = 0;
  std::map<std::string, std::string> refused_operators_;
};

}  // namespace

Evaluation evaluate(const Model& model, std::span<const NodeId> nodes, Backend& backend,
                    Progress& progress) {
  try {
    return Evaluator(model, backend, progress).run(nodes);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw BackendMissing(error.what());
  }
}

}  // namespace tare
