#include "core/edits/port_types.h"

#include <algorithm>

#include "core/ir/operator_traits.h"
#include "core/measure/trial.h"

namespace tare {
namespace {

/// The result of a reader that has the value's element type, and its shape too if `is_unary`.
ValueId like_result(const Model& model, ValueId value, bool& is_unary) {
  for (const Use& use : model.value(value).uses) {
    const Node& reader = model.node(use.node);
    const bool keeps_type =
        has_trait(reader, Trait::elementwise | Trait::layout | Trait::softmax | Trait::product) &&
        !has_trait(reader, Trait::cast | Trait::discrete | Trait::comparison | Trait::quantization);
    if (use.input != 0 || !reader.is_standard() || !keeps_type || reader.is("Where")) continue;
    is_unary &= has_trait(reader, Trait::unary | Trait::softmax);
    return reader.output(0);
  }
  return {};
}

}  // namespace

bool is_complete_port(const Type& type) {
  return type.kind != Type::Kind::unknown && (type.kind != Type::Kind::tensor || type.shape);
}

Type evident_type(const Model& model, const Types& types, ValueId value) {
  Type type = types.of(value);
  bool is_unary = true;
  while (!is_complete_port(type) && (value = like_result(model, value, is_unary))) {
    const Type& later = types.of(value);
    if (later.kind == Type::Kind::tensor)
      type = {later.kind, later.element, is_unary ? later.shape : std::nullopt};
  }
  return type;
}

std::vector<Type> observed_output_types(const Snapshot& model, Progress& progress) {
  const TrialOptions options;
  Trial trial(model, options, progress);
  std::vector<SampleRun> runs;
  try {
    runs = trial.start({.session = {.optimizing = false}}, false).runs;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    runs.clear();
  }
  std::vector<Type> types;
  for (const ValueInfo& output : *model->graph(main_graph).outputs) {
    Type& type = types.emplace_back(*output.type);
    const std::string& name = model->value(output.value).name;
    const TensorPtr first = runs.empty() ? nullptr : array_named(runs[0].outputs, name);
    if (!first || is_complete_port(type)) continue;
    type = {Type::Kind::tensor, first->type};
    const auto has_same_rank = [&](const SampleRun& run) {
      const TensorPtr array = array_named(run.outputs, name);
      return array && array->dims.size() == first->dims.size();
    };
    if (std::ranges::all_of(runs, has_same_rank)) type.shape = Shape(first->dims.size());
  }
  return types;
}

}  // namespace tare
