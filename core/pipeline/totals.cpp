#include "core/pipeline/totals.h"

#include <vector>

#include "core/base/saturating.h"
#include "core/ir/queries.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

uint64_t filled_bytes(const Node& fill, const TensorPtr& shape) {
  const auto dims = shape ? tensor_fact(*shape).numbers() : std::nullopt;
  const Attribute* value = fill.attribute("value");
  const ElementType type =
      value && !value->tensors.empty() ? value->tensors[0]->type : ElementType::float32;
  return dims ? packed_bytes(type, element_count(*dims).value_or(0)) : 0;
}

uint64_t widened_bytes(const Model& model, const Node& reader) {
  const TensorPtr source = stored_tensor(model, reader.input(0));
  const TensorPtr scale = stored_tensor(model, reader.input(1));
  const Attribute* to = reader.attribute("to");
  const ElementType type = scale                         ? scale->type
                           : to && !to->integers.empty() ? static_cast<ElementType>(to->integers[0])
                                                         : ElementType::undefined;
  const bool widens = source && source->bytes() > small_tensor_bytes / 2 &&
                      bit_width(type) > bit_width(source->type);
  return widens ? packed_bytes(type, source->count()) : 0;
}

/// The weights that a runtime computes once from stored ones, and then holds beside them.
uint64_t rebuilt_bytes(const Model& model, const std::vector<ValueId>& stored) {
  uint64_t bytes = 0;
  for (const ValueId weight : stored) {
    for (const Use& use : model.value(weight).uses) {
      const Node& reader = model.node(use.node);
      if (reader.is("Transpose") && model.value(weight).uses.size() > 1)
        grow(bytes, weight_bytes(model, weight));
      if (reader.is("ConstantOfShape"))
        grow(bytes, filled_bytes(reader, stored_tensor(model, weight)));
      if (use.input == 0 && (reader.is("Cast") || reader.is("DequantizeLinear")))
        grow(bytes, widened_bytes(model, reader));
    }
  }
  return bytes;
}

}  // namespace

Totals measure(const WritePlan& plan) {
  const Model& model = *plan.model;
  const std::vector<ValueId> stored = weights(model);
  return {plan.total_bytes(), total_weight_bytes(model), rebuilt_bytes(model, stored),
          model.node_count(), stored.size()};
}

}  // namespace tare
