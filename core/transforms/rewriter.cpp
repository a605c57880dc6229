#include "core/transforms/rewriter.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/analysis/patterns.h"
#include "core/base/varint.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// A weight takes the name of the one that it replaces; a few numbers get a short one.
std::string constant_name(const Model& model, ValueId replaced, const Tensor& tensor) {
  return replaced && tensor.bytes() > 64 ? model.value(replaced).name : "const";
}

}  // namespace

Rewriter::Rewriter(const PassContext& pass_context)
    : context(pass_context),
      model(pass_context.model),
      editor(pass_context.editor),
      facts(pass_context.facts()) {
  std::vector<ValueId> pending;
  for (const InferenceProblem& problem : facts.problems) {
    rejected_.insert(problem.node);
    std::ranges::copy(model.node(problem.node).inputs, std::back_inserter(pending));
  }
  while (!pending.empty()) {
    const NodeId node = pending.back() ? model.value(pending.back()).producer : NodeId{};
    pending.pop_back();
    if (!node || !feeding_problems_.insert(node).second) continue;
    std::ranges::copy(model.node(node).inputs, std::back_inserter(pending));
    for (const GraphId graph : model.node(node).subgraphs()) {
      for (const ValueInfo& output : *model.graph(graph).outputs) pending.push_back(output.value);
    }
  }
}

bool Rewriter::may_reveal(NodeId node) {
  if (!feeding_problems_.contains(node)) return true;
  editor.skip(node, "a later node would then fail shape inference, and the model might not load");
  return false;
}

NodeView Rewriter::view(NodeId node) const {
  return {model.node(node), opset_version(model, model.node(node).graph).value_or(0), facts};
}

bool Rewriter::is_understood(NodeId id) const {
  const Node& node = model.node(id);
  return node.is_standard() && node.output(0) && !rejected_.contains(id) &&
         std::ranges::none_of(node.attributes, &Attribute::is_reference);
}

void Rewriter::for_each_node(const std::function<void(NodeId, const NodeView&)>& visit) {
  for (const NodeId id : editable_nodes(model)) {
    context.progress.check();
    if (model.contains(id) && is_understood(id)) visit(id, view(id));
  }
}

NodeId Rewriter::producer(ValueId value, GraphId graph,
                          std::initializer_list<std::string_view> ops) const {
  const NodeId id = value ? model.value(value).producer : NodeId{};
  if (!id) return {};
  const Node& node = model.node(id);
  const bool fits = node.graph == graph && node.output(0) == value &&
                    std::ranges::count(ops, node.op_type) > 0 && is_understood(id);
  return fits ? id : NodeId{};
}

bool Rewriter::has_one_reader(ValueId value) const {
  const Value& record = model.value(value);
  return record.uses.size() == 1 && !record.is_output() && !record.pinned;
}

bool Rewriter::forward(NodeId node, ValueId input, std::string reason) {
  if (is_weight(model, input) && !may_reveal(node)) return false;
  if (holds_last_capture(model, node, input)) {
    editor.skip(node, unequal_capture_reason);
    return false;
  }
  const std::vector<ValueId> inputs = model.node(node).inputs;
  if (!forward_value(context, node, input, std::move(reason))) return false;
  sweep(inputs);
  return true;
}

bool Rewriter::replace(std::span<const NodeId> nodes, Replacement replacement,
                       const std::string& reason, NodeId heir) {
  const auto refuse = [&](const char* why) {
    editor.skip(nodes[0], why);
    return false;
  };
  if (!std::ranges::all_of(nodes, [&](NodeId node) { return may_restructure(context, node); }))
    return false;
  const GraphId graph = model.node(nodes[0]).graph;
  const ValueId output = model.node(nodes[0]).output(0);
  std::vector<ValueId> spared;
  spared.reserve(replacement.inputs.size());
  for (const Replacement::Input& input : replacement.inputs) spared.push_back(input.value);
  for (const NodeId node : nodes) {
    for (const ValueId value : model.node(node).outputs) {
      if (!value || value == output) continue;
      const auto is_inside = [&](const Use& use) {
        return std::ranges::count(nodes, use.node) > 0;
      };
      if (model.value(value).is_output() || std::ranges::count(spared, value) > 0 ||
          !std::ranges::all_of(model.value(value).uses, is_inside)) {
        return refuse("a value in between is needed elsewhere");
      }
    }
    for (const ValueId value : model.node(node).inputs) {
      const bool dropped = value && std::ranges::count(spared, value) == 0;
      if (dropped && crosses_search(model, model.value(value).graph, graph))
        return refuse(unequal_capture_reason);
    }
  }

  const Node& source = model.node(heir ? heir : nodes[0]);
  Node node{.op_type = std::move(replacement.op_type),
            .outputs = {output},
            .attributes = std::move(replacement.attributes),
            .name = source.name,
            .notes = source.notes,
            .graph = graph};
  int64_t growth =
      8 + std::ssize(node.op_type) + std::ssize(node.name) + std::ssize(model.value(output).name);
  for (const Attribute& attribute : node.attributes) growth += attribute_bytes(attribute);
  std::vector<std::string> names;
  for (size_t i = 0; i < replacement.inputs.size(); ++i) {
    const auto& [value, tensor] = replacement.inputs[i];
    names.push_back(tensor  ? constant_name(model, source.input(i), *tensor)
                    : value ? model.value(value).name
                            : "");
    growth += 2 + std::ssize(names.back());
    if (!tensor) continue;
    if (!can_hold_constant(model, graph, tensor->type))
      return refuse("this opset has no constants of that type");
    growth += most_constant_bytes(model, graph, names.back().size(), tensor->dims.size(),
                                  tensor->bytes());
  }
  if (!afford(growth - bytes_freed(nodes, spared))) return refuse(larger_file_reason);

  for (size_t i = 0; i < replacement.inputs.size(); ++i) {
    const auto& [value, tensor] = replacement.inputs[i];
    node.inputs.push_back(tensor ? editor.add_constant(graph, names[i], tensor) : value);
  }
  editor.add_node(std::move(node), nodes[0], reason);
  std::vector<ValueId> released;
  for (const NodeId old : nodes) {
    std::ranges::copy(model.node(old).inputs, std::back_inserter(released));
    editor.remove_node(old, reason);
  }
  sweep(std::move(released));
  return true;
}

bool Rewriter::set_constant_input(NodeId node, size_t index, TensorPtr tensor,
                                  const std::string& reason) {
  const GraphId graph = model.node(node).graph;
  const ValueId old = model.node(node).input(index);
  if (!may_touch(context, node) || !may_reveal(node) ||
      !can_hold_constant(model, graph, tensor->type))
    return false;
  if (crosses_search(model, model.value(old).graph, graph)) {
    editor.skip(node, unequal_capture_reason);
    return false;
  }
  ValueId& constant = made_[{graph, describe(*tensor) + tensor->data->read_all()}];
  if (!model.contains(constant))
    constant = editor.add_constant(graph, constant_name(model, {}, *tensor), tensor);
  editor.set_input(node, index, constant);
  editor.record(Change::Action::changed, node, reason);
  sweep({old});
  return true;
}

bool Rewriter::is_sweepable(ValueId id) const {
  const Value& value = model.value(id);
  if (!model.contains(id) || value.is_output() || value.pinned || context.keep.keeps(model, id))
    return false;
  if (!value.producer) return value.is_initializer() && !is_overridable(model, id);
  const Node& node = model.node(value.producer);
  return node.subgraphs().empty() && !holds_last_capture(model, value.producer) &&
         std::ranges::none_of(node.outputs, [&](ValueId other) {
           return other && other != id && model.value(other).is_used();
         });
}

void Rewriter::sweep(std::vector<ValueId> values) {
  while (!values.empty()) {
    const ValueId id = values.back();
    values.pop_back();
    if (!id || !model.value(id).uses.empty() || !is_sweepable(id)) continue;
    const NodeId node = model.value(id).producer;
    if (node) {
      std::ranges::copy(model.node(node).inputs, std::back_inserter(values));
      editor.remove_node(node, left_over_reason);
    } else {
      editor.remove_weight(id, left_over_reason);
    }
  }
}

int64_t Rewriter::bytes_freed(std::span<const NodeId> nodes,
                              std::span<const ValueId> spared) const {
  int64_t bytes = 0;
  // A cluster that `fold` prices may be as long as the graph.
  const std::unordered_set<NodeId> inside(nodes.begin(), nodes.end());
  std::vector<ValueId> reads;
  for (const NodeId id : nodes) {
    bytes += least_node_bytes(model, id);
    std::ranges::copy_if(model.node(id).inputs, std::back_inserter(reads), [&](ValueId input) {
      return input && !inside.contains(model.value(input).producer);
    });
  }

  // A lower bound will do, and keeps each question from walking the whole graph.
  constexpr size_t most_visits = 64;
  std::unordered_map<ValueId, size_t> lost;
  for (size_t next = 0;
       next < reads.size() && (next < most_visits || is_weight(model, reads[next])); ++next) {
    const ValueId id = reads[next];
    if (!id || std::ranges::count(spared, id) > 0 || ++lost[id] != model.value(id).uses.size() ||
        !is_sweepable(id))
      continue;
    const Value& value = model.value(id);
    if (const TensorPtr tensor = stored_tensor(model, id);
        tensor && (!value.producer || tensor->storage != Tensor::Storage::fresh)) {
      bytes += static_cast<int64_t>(tensor->stored_bytes() + 2 * tensor->dims.size() +
                                    (value.producer ? 6 : 0));
    }
    bytes += value.producer ? least_node_bytes(model, value.producer) : 8 + std::ssize(value.name);
    if (value.producer)
      std::ranges::copy(model.node(value.producer).inputs, std::back_inserter(reads));
  }
  return bytes;
}

bool Rewriter::afford(int64_t growth) {
  if (growth > savings_) return false;
  savings_ -= growth;
  return true;
}

int64_t most_constant_bytes(const Model& model, GraphId graph, size_t name_length, size_t rank,
                            uint64_t element_bytes) {
  // Each length, and each dimension at most, takes this much.
  const uint64_t number = varint_size(element_bytes + name_length + 16);
  uint64_t bytes = 6 + 2 * number + (1 + number) * rank + name_length + element_bytes;
  if (!can_hold_initializers(model, graph)) {
    bytes += 22 + 2 * number;
  } else if (model.ir_version() < 4) {
    bytes += 12 + name_length + 5 * rank;
  }
  if (element_bytes > small_tensor_bytes && !model.origin().data_files.empty()) bytes += 128;
  return static_cast<int64_t>(bytes);
}

bool can_hold_constant(const Model& model, GraphId graph, ElementType type) {
  return can_hold_initializers(model, graph) || opset_version(model, graph).value_or(0) >= 9 ||
         type == ElementType::float32;
}

bool holds_last_capture(const Model& model, NodeId id, ValueId still_read) {
  const Node& node = model.node(id);
  return std::ranges::any_of(node.inputs, [&](ValueId input) {
    if (!input || input == still_read ||
        !crosses_search(model, model.value(input).graph, node.graph))
      return false;
    return std::ranges::none_of(model.value(input).uses, [&](const Use& use) {
      return use.node != id && model.node(use.node).graph == node.graph;
    });
  });
}

TensorPtr int64_list(const std::vector<int64_t>& values) {
  return make_tensor(ElementType::int64, {std::ssize(values)}, values);
}

std::optional<double> Rewriter::uniform_value(ValueId value) const {
  const auto [known, is_new] = uniform_values_.try_emplace(value);
  if (!is_new) return known->second;
  const TensorPtr tensor = constant_tensor(model, value);
  if (!tensor || !is_numeric(*tensor) || tensor->count() == 0 || bit_width(tensor->type) > 64 ||
      tensor->type == ElementType::complex64) {
    return std::nullopt;
  }
  if (tensor->count() > 1) {
    const std::optional<Pattern> pattern = find_pattern(*tensor, context.progress);
    if (!pattern || pattern->kind != Pattern::Kind::uniform) return std::nullopt;
  }
  double first = 0;
  read_numbers(*tensor, 0, {&first, 1});
  return known->second = first;
}

}  // namespace tare
