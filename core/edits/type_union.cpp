#include "core/edits/type_union.h"

#include <fmt/format.h>

namespace tare {
namespace {

std::set<std::string> symbols_of(const Model& model) {
  std::set<std::string> symbols;
  for (const GraphId id : model.graphs()) {
    const Graph& graph = model.graph(id);
    for (const auto* infos : {&*graph.inputs, &*graph.outputs, &*graph.value_infos}) {
      for (const ValueInfo& info : *infos) {
        for (const Dim& dim : info.type->shape.value_or(Shape{})) symbols.insert(dim.symbol);
      }
    }
  }
  return symbols;
}

std::string dim_text(const Dim& dim) {
  return dim.size ? fmt::format("={}", *dim.size) : dim.symbol;
}

}  // namespace

TypeUnion::TypeUnion(const Model& first, const Model& second)
    : used_{symbols_of(first), symbols_of(second)} {}

Dim TypeUnion::dim_of(const std::string& name, size_t axis, const Dim& first, const Dim& second) {
  if (first.size == second.size && first.symbol == second.symbol) return first;
  const std::pair key(dim_text(first), dim_text(second));
  // Two dimensions without a name need not be the same.
  const bool can_recur = !key.first.empty() && !key.second.empty();
  if (can_recur && chosen_.contains(key)) return {.symbol = chosen_.at(key)};

  const bool from_first = !first.symbol.empty();
  std::string symbol = from_first ? first.symbol : second.symbol;
  if (at_outputs_ && !symbol.empty()) return {.symbol = std::move(symbol)};
  if (symbol.empty() || used_.at(from_first ? 1 : 0).contains(symbol) || given_.contains(symbol)) {
    symbol = fmt::format("{}_{}", name, symbol.empty() ? fmt::format("axis_{}", axis) : symbol);
    while (used_[0].contains(symbol) || used_[1].contains(symbol) || given_.contains(symbol))
      symbol += '_';
  }
  given_.insert(symbol);
  chosen_[key] = symbol;
  return {.symbol = std::move(symbol)};
}

std::optional<Type> TypeUnion::of(const std::string& name, const Type& first, const Type& second) {
  if (first.kind == Type::Kind::unknown) return second;
  if (second.kind == Type::Kind::unknown) return first;
  if (first.kind != second.kind || first.element != second.element) return std::nullopt;
  Type type = first;
  type.encoded.reset();
  if (first.inner) {
    std::optional<Type> inner = of(name, *first.inner, *second.inner);
    if (!inner) return std::nullopt;
    type.inner = std::move(*inner);
  }
  type.shape.reset();
  if (!first.shape || !second.shape) return type;
  if (first.shape->size() != second.shape->size()) return std::nullopt;
  Shape& shape = type.shape.emplace();
  for (size_t axis = 0; axis < first.shape->size(); ++axis)
    shape.push_back(dim_of(name, axis, (*first.shape)[axis], (*second.shape)[axis]));
  return type;
}

}  // namespace tare
