#include "core/shapes/inference_memo.h"

#include <algorithm>

#include "core/ir/attribute_key.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

void append_number(std::string& key, int64_t number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_fact(InferenceMemo::Question& question, const Fact& fact) {
  std::string& key = question.key;
  append_number(key, static_cast<int64_t>(fact.element));
  append_number(key, fact.dims ? std::ssize(*fact.dims) : -1);
  for (size_t axis = 0; axis < fact.rank().value_or(0); ++axis) {
    const Expr dim = (*fact.dims)[axis];
    const auto place = std::ranges::find(question.formulas, dim) - question.formulas.begin();
    if (!dim.number() && place == std::ssize(question.formulas)) question.formulas.push_back(dim);
    key += dim.number() ? '#' : 'f';
    append_number(key, dim.number().value_or(place));
  }
  const bool is_constant =
      fact.items && std::ranges::all_of(*fact.items, [](Expr item) { return item.formula() == 0; });
  append_number(key, is_constant ? std::ssize(*fact.items) : -1);
  for (size_t i = 0; is_constant && i < fact.items->size(); ++i)
    append_number(key, *(*fact.items)[i].number());
}

}  // namespace

InferenceMemo::Question InferenceMemo::question_about(const Model& model, const NodeView& view) {
  const Node& node = view.node;
  constexpr size_t most_inputs = 16;
  if (node.inputs.size() > most_inputs || !node.is_standard()) return {};

  Question question;
  std::string& key = question.key;
  key.reserve(256);
  append_number(key, view.opset);
  append_bits(key, node.op_type);
  append_number(key, std::ssize(node.inputs));
  for (const ValueId input : node.inputs) {
    const Fact& fact = view.facts[input];
    if (fact.other) return {};
    key += !input ? '-' : !fact.items && is_weight(model, input) ? 'w' : 'v';
    append_fact(question, fact);
  }
  append_number(key, std::ssize(node.outputs));
  for (const ValueId output : node.outputs) key += output ? 'v' : '-';
  for (const Attribute& attribute : node.attributes) {
    if (!append_attribute(key, attribute)) return {};
  }
  return question;
}

const InferenceMemo::Answer* InferenceMemo::find(const Question& question) const {
  const auto found = answers_.find(question.key);
  return found == answers_.end() ? nullptr : &found->second;
}

void InferenceMemo::remember(Question question, std::vector<Type> outputs) {
  constexpr size_t most_answers = 4096;
  if (question.key.empty()) return;
  if (answers_.size() == most_answers) answers_.clear();
  answers_[std::move(question.key)] = {std::move(outputs), std::move(question.formulas)};
}

}  // namespace tare
