#include "core/measure/inputs/usage.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <unordered_set>

#include "core/ir/scopes.h"
#include "core/onnx/search_operators.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

bool is_any_of(const Node& node, std::initializer_list<std::string_view> operators) {
  return std::ranges::find(operators, node.op_type) != operators.end();
}

int64_t first_integer(const Node& node, std::string_view name, int64_t otherwise) {
  const Attribute* attribute = node.attribute(name);
  return attribute && !attribute->integers.empty() ? attribute->integers[0] : otherwise;
}

bool keeps_values(const Node& node, size_t input) {
  if (node.op_type == "Concat") return true;
  if (node.op_type == "Where") return input > 0;
  return input == 0 &&
         is_any_of(node, {"Identity",  "Reshape",  "Cast",      "CastLike",  "Squeeze",
                          "Unsqueeze", "Flatten",  "Slice",     "Not",       "Transpose",
                          "Expand",    "Tile",     "Split",     "Pad",       "Gather",
                          "GatherND",  "Compress", "ReduceMax", "ReduceMin", "StringNormalizer"});
}

bool cuts_frames(const Node& node) {
  const Attribute* strides = node.attribute("strides");
  return node.is("STFT") ||
         (node.is("Conv") && strides && strides->integers.size() == 1 && strides->integers[0] >= 5);
}

void add_vocabulary(const Node& node, std::vector<std::string>& words) {
  for (const char* name : {"keys_strings", "cats_strings", "pool_strings"}) {
    if (const Attribute* attribute = node.attribute(name))
      words.insert(words.end(), attribute->strings.begin(), attribute->strings.end());
  }
}

}  // namespace

UsageFinder::UsageFinder(const Model& model, InputSizes sizes)
    : model_(model), sizes_(std::move(sizes)), functions_(model) {}

InputUsage UsageFinder::of(const ModelInput& input) {
  const ElementType type = input.type->element;
  is_discrete_ = !is_floating(type) && type != ElementType::string;
  InputUsage usage;
  std::vector<std::pair<Use, int64_t>> uses;
  follow(input.value, false, [&](Use use, int64_t offset) {
    uses.emplace_back(use, offset);
    if (const std::optional<int64_t> rows = is_discrete_ ? rows_indexed(use) : std::nullopt)
      usage.rows = std::min(usage.rows.value_or(INT64_MAX), *rows - std::max<int64_t>(0, offset));
  });

  std::vector<Choice> choices;
  for (const auto& [use, offset] : uses) {
    const Node& reader = model_.node(use.node);
    const ValueId other = reader.input(use.input == 0 ? 1 : 0);
    usage.is_added |= reader.is("Add") && other && !is_weight(model_, other);
    usage.is_added |= reader.is("Attention") && use.input == 3;
    usage.sets_shape |= use.input > 0 && is_any_of(reader, {"Resize", "Upsample"});
    usage.is_framed |= use.input == 0 && cuts_frames(reader);
    if (type == ElementType::string) add_vocabulary(reader, usage.words);
    if (is_discrete_) add_choices(use, offset, choices);
  }
  usage.branch_values = branch_values(choices);
  if (type == ElementType::boolean && !choices.empty()) usage.branch_values = {0, 1};
  return usage;
}

void UsageFinder::follow(ValueId start, bool logical,
                         const std::function<void(Use, int64_t offset)>& visit) {
  std::unordered_set<ValueId> seen;
  for (std::vector<Alias> pending{{start}}; !pending.empty();) {
    const Alias alias = pending.back();
    pending.pop_back();
    if (!alias.value || !seen.insert(alias.value).second) continue;
    const Value& value = model_.value(alias.value);
    for (const Use& use : value.uses) {
      visit(use, alias.offset);
      std::ranges::copy(carriers(use, alias.offset, logical), std::back_inserter(pending));
    }
    // What a branch or a function returns is an output of the node that ran it.
    const Graph& graph = model_.graph(value.graph);
    const bool is_called = callers_.contains(value.graph);
    const NodeId outer = is_called ? callers_.at(value.graph) : graph.owner;
    if (!value.is_output() || !outer || !(is_called || model_.node(outer).is("If"))) continue;
    const auto returned = std::ranges::find(*graph.outputs, alias.value, &ValueInfo::value);
    pending.push_back({model_.node(outer).output(returned - graph.outputs->begin()), alias.offset});
  }
}

std::vector<UsageFinder::Alias> UsageFinder::carriers(Use use, int64_t offset, bool logical) {
  const Node& node = model_.node(use.node);
  std::vector<Alias> found;
  const auto enter = [&](GraphId graph) {
    const std::vector<ValueInfo>& inputs = *model_.graph(graph).inputs;
    if (use.input < inputs.size()) found.push_back({inputs[use.input].value, offset});
  };
  if (const GraphId body = functions_.callee(node)) {
    callers_[body] = use.node;
    enter(body);
  } else if (node.is("Scan") || (node.is("Loop") && use.input >= 2) ||
             (is_search_operator(node) && use.input == 0)) {
    std::ranges::for_each(node.subgraphs(), enter);
  } else if (keeps_values(node, use.input) || (logical && is_any_of(node, {"And", "Or", "Xor"}))) {
    for (const ValueId output : node.outputs) found.push_back({output, offset});
  } else if (is_discrete_ && !logical && (node.is("Add") || (node.is("Sub") && use.input == 0))) {
    if (const auto step = constant_integer(node.input(use.input == 0 ? 1 : 0)))
      found.push_back({node.output(0), offset + (node.is("Add") ? *step : -*step)});
  }
  return found;
}

ValueId UsageFinder::argument(ValueId value) const {
  // Counted, since a damaged model's functions may call each other in a circle.
  for (size_t depth = 0; value && depth < callers_.size(); ++depth) {
    const auto caller = callers_.find(model_.value(value).graph);
    if (caller == callers_.end() || !model_.value(value).is_input) break;
    const std::vector<ValueInfo>& inputs = *model_.graph(caller->first).inputs;
    value = model_.node(caller->second)
                .input(std::ranges::find(inputs, value, &ValueInfo::value) - inputs.begin());
  }
  return value;
}

const Fact& UsageFinder::fact(ValueId value) {
  if (!facts_) {
    Progress progress;
    facts_ = infer_facts(model_, {.sizes = sizes_}, progress);
  }
  return (*facts_)[value];
}

std::optional<int64_t> UsageFinder::constant_integer(ValueId value) {
  value = argument(value);
  if (!value) return std::nullopt;
  TensorPtr tensor = stored_tensor(model_, value);
  if (!tensor && model_.value(value).producer) tensor = fact(value).as_tensor();
  if (!tensor || tensor->count() != 1 || !is_numeric(*tensor)) return std::nullopt;
  const double number = read_numbers(*tensor)[0];
  // The bound keeps sums of offsets from overflowing.
  if (number != std::trunc(number) || std::abs(number) >= INT32_MAX) return std::nullopt;
  return static_cast<int64_t>(number);
}

std::optional<int64_t> UsageFinder::rows_indexed(Use use) {
  const Node& node = model_.node(use.node);
  if (node.is("OneHot") && use.input == 0) return constant_integer(node.input(1));
  ValueId table;
  int64_t axis = 0;
  if (is_any_of(node, {"Gather", "GatherElements", "GatherBlockQuantized"}) && use.input == 1) {
    table = argument(node.input(0));
    axis = first_integer(node, node.is_standard() ? "axis" : "gather_axis", 0);
  } else if (node.op_type.ends_with("EmbedLayerNormalization") && use.input < 2) {
    table = argument(node.input(use.input + 2));
  }
  if (!table) return std::nullopt;

  const TensorPtr stored = stored_tensor(model_, table);
  const Exprs dims =
      stored ? Exprs(stored->dims.begin(), stored->dims.end()) : fact(table).dims.value_or(Exprs{});
  if (axis < 0) axis += std::ssize(dims);
  if (axis < 0 || axis >= std::ssize(dims) || dims[axis].number() < 0) return std::nullopt;
  return dims[axis].number();
}

void UsageFinder::add_choices(Use use, int64_t offset, std::vector<Choice>& choices) {
  const Node& node = model_.node(use.node);
  const auto for_each_if = [&](const std::function<void(NodeId)>& visit) {
    follow(node.output(0), true, [&](Use later, int64_t) {
      if (model_.node(later.node).is("If")) visit(later.node);
    });
  };
  const auto add_both_ways = [&](NodeId branching) { choices.push_back({branching, {0, 1}}); };
  if (node.is("If")) return add_both_ways(use.node);
  if (is_any_of(node, {"And", "Or", "Xor"})) return for_each_if(add_both_ways);
  if (!is_any_of(node, {"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"})) return;

  for_each_if([&](NodeId branching) {
    const std::optional<int64_t> constant = constant_integer(node.input(use.input == 0 ? 1 : 0));
    if (!constant) return;
    const int64_t bound = *constant - offset;
    // x < c and x >= c change between c - 1 and c, and so do c > x and c <= x.
    const bool changes_below = is_any_of(node, {"Less", "GreaterOrEqual"}) == (use.input == 0);
    choices.push_back(node.is("Equal")
                          ? Choice{branching, {bound}, true}
                          : Choice{branching, {bound, bound + (changes_below ? -1 : 1)}});
  });
}

std::vector<int64_t> UsageFinder::branch_values(const std::vector<Choice>& choices) const {
  std::set<int64_t> values;
  for (const Choice& choice : choices) values.insert(choice.values.begin(), choice.values.end());
  std::vector<int64_t> result(values.rbegin(), values.rend());

  // An If's other branch stays untaken if it, or an If around it, tests for each of the values.
  const auto catches_all = [&](const Choice& inner) {
    std::set<int64_t> caught;
    for (const Choice& outer : choices) {
      const auto holds_inner = [&](GraphId branch) {
        return encloses(model_, branch, model_.node(inner.branching).graph);
      };
      if (outer.is_equality &&
          (outer.branching == inner.branching ||
           std::ranges::any_of(model_.node(outer.branching).subgraphs(), holds_inner)))
        caught.insert(outer.values[0]);
    }
    return caught == values;
  };
  constexpr size_t most_examined = 64;
  if (std::ranges::any_of(std::span(choices).first(std::min(choices.size(), most_examined)),
                          catches_all)) {
    // Half is the likeliest to be valid too: 8000 beside 16000, and 0 beside 1.
    result.push_back(values.contains(result[0] / 2) ? result[0] + 1 : result[0] / 2);
  }
  return result;
}

}  // namespace tare
