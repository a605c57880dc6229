#include "core/rewrite/declarations.h"

#include <algorithm>
#include <optional>

#include "core/ir/queries.h"

namespace tare {
namespace {

const std::optional<Shape>& declared_shape(const Model& model, ValueId value) {
  return model.value(value).type->shape;
}

/// Whether `size` is that of an input's dimension of this name.
bool is_input_size(const Model& model, const Facts& facts, Expr size, const std::string& name) {
  return std::ranges::any_of(*model.graph(main_graph).inputs, [&](const ValueInfo& input) {
    const std::optional<Exprs>& dims = facts[input.value].dims;
    const std::optional<Shape>& shape = input.type->shape;
    if (!dims || !shape || dims->size() != shape->size()) return false;
    for (size_t axis = 0; axis < dims->size(); ++axis) {
      if ((*dims)[axis] == size && (*shape)[axis].symbol == name) return true;
    }
    return false;
  });
}

bool has_fixed_size(const Dim& dim) {
  return dim.size.value_or(-1) >= 0;
}

/// Whether the rank and the numbers of a declaration are among the facts.
bool confirms(const Fact& fact, const Shape& declared) {
  return fact.dims && std::ranges::equal(*fact.dims, declared, [](Expr size, const Dim& dim) {
           return !has_fixed_size(dim) || size == *dim.size;
         });
}

/// Whether a runtime gives `from` the declaration of `to` already.
bool inherits_shape(const Model& model, ValueId from, ValueId to) {
  const NodeId producer = model.value(from).producer;
  if (!producer || declared_shape(model, from)) return false;
  const Node& node = model.node(producer);
  return node.input(0) == to && (node.is("Identity") || node.is("Cast") || node.is("Dropout"));
}

}  // namespace

bool is_declaration_harmless(const PassContext& context, ValueId from, ValueId to, NodeId leaving) {
  const Model& model = context.model;
  const std::optional<Shape>& claimed = declared_shape(model, to);
  const bool is_enforced =
      is_weight(model, to) || (model.value(to).is_input && model.value(to).graph == main_graph);
  const auto is_leaving = [&](const Use& use) { return use.node == leaving; };
  if (!claimed || is_enforced || inherits_shape(model, from, to) ||
      std::ranges::all_of(model.value(from).uses, is_leaving))
    return true;
  const std::optional<Shape>& seen = declared_shape(model, from);
  if (seen == claimed) return true;

  const Facts& facts = context.facts();
  const std::optional<Exprs>& proved = facts[to].dims ? facts[to].dims : facts[from].dims;
  const bool was_seen = seen && seen->size() == claimed->size();
  const bool is_proved = proved && proved->size() == claimed->size();
  for (size_t axis = 0; axis < claimed->size(); ++axis) {
    const Dim& dim = (*claimed)[axis];
    if ((!has_fixed_size(dim) && dim.symbol.empty()) || (was_seen && (*seen)[axis] == dim))
      continue;
    if (!is_proved) return false;
    const Expr size = (*proved)[axis];
    if (has_fixed_size(dim) ? size != *dim.size : !is_input_size(model, facts, size, dim.symbol))
      return false;
  }
  return was_seen || is_proved;
}

bool may_forget_shape(const Model& model, ValueId value) {
  const Value& record = model.value(value);
  return !record.is_input && !record.is_output() && record.type->kind == Type::Kind::tensor;
}

void forget_doubtful_shapes(Editor& editor, const Facts& proved, Progress& progress) {
  const Model& model = editor.model();
  std::vector<ValueId> unproved;
  for (const GraphId graph : model.graphs()) {
    if (!model.graph(graph).editable) continue;
    for (const ValueInfo& info : *model.graph(graph).value_infos) {
      const bool is_followed = model.contains(info.value) && proved[info.value].dims;
      if (is_followed && info.type->shape && may_forget_shape(model, info.value) &&
          !confirms(proved[info.value], *info.type->shape))
        unproved.push_back(info.value);
    }
  }
  if (unproved.empty()) return;
  // What holds for inputs that fit their declarations is not stale, and helps runtimes to fuse.
  const Facts likely = infer_facts(model, {Trust::names}, progress);
  for (const ValueId value : unproved) {
    const std::optional<Shape>& declared = declared_shape(model, value);
    if (declared && confirms(likely[value], *declared)) continue;
    editor.forget_shape(value);
  }
}

}  // namespace tare
