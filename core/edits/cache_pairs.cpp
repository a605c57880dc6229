#include "core/edits/cache_pairs.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

#include "core/analysis/structure/cache_names.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

using PortsByName = std::map<std::string, const ValueInfo*>;

PortsByName ports_by_name(const Model& model, const std::vector<ValueInfo>& infos) {
  PortsByName ports;
  for (const ValueInfo& info : infos) ports[model.value(info.value).name] = &info;
  return ports;
}

bool can_be_fed_to(const Type& output, const Type& input) {
  if (output.kind != input.kind || output.element != input.element) return false;
  if (!output.shape || !input.shape) return true;
  return std::ranges::equal(*output.shape, *input.shape, [](const Dim& given, const Dim& wanted) {
    return given.size.value_or(-1) < 0 || wanted.size.value_or(-1) < 0 || given.size == wanted.size;
  });
}

/// Whether the model appends to the input, which is then out of date after the step.
bool is_extended(const Model& model, ValueId input) {
  return std::ranges::any_of(model.value(input).uses, [&](const Use& use) {
    const Node& reader = model.node(use.node);
    return reader.is("Concat") && std::ranges::any_of(reader.inputs, [&](ValueId part) {
             return part && part != input && !is_weight(model, part);
           });
  });
}

/// The one port that passes the test, or null.
template <typename Test>
const ValueInfo* sole_port(const PortsByName& ports, Test test) {
  const auto found = std::ranges::find_if(ports, test);
  return found != ports.end() && std::none_of(std::next(found), ports.end(), test) ? found->second
                                                                                   : nullptr;
}

}  // namespace

std::map<std::string, const ValueInfo*> pair_caches(const ModelPair& models) {
  const Model& with_past = *models[1];
  PortsByName inputs = ports_by_name(with_past, *with_past.graph(main_graph).inputs);
  for (const ValueInfo& input : *models[0]->graph(main_graph).inputs)
    inputs.erase(models[0]->value(input.value).name);
  std::erase_if(inputs,
                [&](const auto& input) { return is_weight(with_past, input.second->value); });
  std::map<std::string, PortsByName> inputs_by_cache;
  for (const auto& input : inputs) inputs_by_cache[cache_name(input.first)].insert(input);

  const PortsByName later_outputs = ports_by_name(with_past, *with_past.graph(main_graph).outputs);
  // Those that only one of the decoders has.
  PortsByName lone_outputs = ports_by_name(*models[0], *models[0]->graph(main_graph).outputs);
  PortsByName outputs = lone_outputs;
  for (const auto& output : later_outputs) {
    outputs.insert(output);
    if (lone_outputs.erase(output.first) == 0) lone_outputs.insert(output);
  }
  const auto fits = [](const ValueInfo* output) {
    return
        [output](const auto& input) { return can_be_fed_to(*output->type, *input.second->type); };
  };
  std::map<std::string, const ValueInfo*> pairs;
  for (const auto& [name, output] : outputs) {
    const ValueInfo* input = sole_port(inputs_by_cache[cache_name(name)], fits(output));
    if (input == nullptr) continue;
    inputs.erase(with_past.value(input->value).name);
    if (lone_outputs.erase(name) > 0) pairs[name] = input;
  }

  // Names that differ leave no doubt either if only one output and one input fit each other.
  for (const auto& [name, output] : lone_outputs) {
    if (std::ranges::none_of(inputs, fits(output))) continue;
    const ValueInfo* input = sole_port(inputs, fits(output));
    const auto feeds = [&](const auto& each) {
      return can_be_fed_to(*each.second->type, *input->type);
    };
    pairs[name] = input != nullptr && sole_port(lone_outputs, feeds) != nullptr ? input : nullptr;
  }

  // On a later step, only a cache that stays as it is can be handed back.
  for (auto& [name, input] : pairs) {
    if (input != nullptr && !later_outputs.contains(name) && is_extended(with_past, input->value))
      input = nullptr;
  }
  return pairs;
}

}  // namespace tare
