#include "core/shapes/types.h"

namespace tare {

Types::Types(const Facts& facts) : problems_(facts.problems) {
  std::map<std::pair<ElementType, std::optional<Exprs>>, Shared<Type>> distinct;
  types_.reserve(facts.by_value.size());
  for (const Fact& fact : facts.by_value) {
    if (fact.element == ElementType::undefined) {
      types_.push_back(fact.other);
      continue;
    }
    Shared<Type>& shared = distinct[{fact.element, fact.dims}];
    if (!shared) {
      Type type{Type::Kind::tensor, fact.element};
      if (fact.dims) type.shape.emplace();
      for (const Expr dim : fact.dims.value_or(Exprs{})) {
        type.shape->push_back({dim.number(), dim.number() ? "" : facts.expressions.name(dim)});
      }
      shared = std::move(type);
    }
    types_.push_back(shared);
  }
}

const Type& Types::of(ValueId value) const {
  return value.index < types_.size() ? *types_[value.index] : *Shared<Type>();
}

Types infer_types(const Model& model, Progress& progress, const InferenceOptions& options) {
  return Types(infer_facts(model, options, progress));
}

}  // namespace tare
