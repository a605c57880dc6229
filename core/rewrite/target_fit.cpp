#include "core/rewrite/target_fit.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/rewrite/target.h"

namespace tare {
namespace {

/// An attribute's elements as the table writes them.
std::vector<std::string> element_texts(const Attribute& attribute) {
  std::vector<std::string> texts = attribute.strings;
  for (const int64_t number : attribute.integers) texts.push_back(std::to_string(number));
  for (const float number : attribute.reals) texts.push_back(fmt::format("{}", number));
  return texts;
}

void keep_worse(Misfit& worst, Misfit other) {
  if (other.effect > worst.effect) worst = std::move(other);
}

class NodeJudge {
 public:
  NodeJudge(const TargetTable& table, const Model& model, const Node& node,
            const OperandLookup& operands)
      : table_(table),
        model_(model),
        node_(node),
        operands_(operands),
        name_(operator_key(node.domain, node.op_type)),
        opset_(opset_version(model, node.graph, node.domain).value_or(1)) {}

  /// The mildest verdict of any form.
  Misfit judge() const {
    const auto listed = table_.operators.find(name_);
    if (listed == table_.operators.end()) {
      return {
          Effect::fails,
          node_.subgraphs().empty() ? Misfit::Kind::operator_missing : Misfit::Kind::control_flow,
          fmt::format("{} is not among its operators", name_)};
    }
    std::optional<Misfit> best;
    std::optional<int64_t> nearest;
    for (const OperatorForm& form : listed->second) {
      const int64_t opset = std::clamp(opset_, form.opsets.first, form.opsets.last);
      Misfit misfit = against(form);
      if (opset == opset_) {
        if (!best || misfit.effect < best->effect) best = std::move(misfit);
      } else if (misfit.effect < Effect::unknown &&
                 (!nearest || std::abs(opset - opset_) < std::abs(*nearest - opset_))) {
        nearest = opset;
      }
    }
    if (!best) {
      best = {Effect::fails, Misfit::Kind::opset,
              fmt::format("{} is not taken at opset {}", name_, opset_)};
    }
    if (best->effect == Effect::fails && node_.is_standard()) best->opset = nearest;
    return *best;
  }

 private:
  Misfit against(const OperatorForm& form) const {
    Misfit worst;
    keep_worse(worst, types_against(node_.inputs, form.inputs, "take"));
    keep_worse(worst, types_against(node_.outputs, form.outputs, "give"));
    keep_worse(worst, inputs_against(form));
    keep_worse(worst, zeros_against(form));
    keep_worse(worst, attributes_against(form));
    if (std::ranges::count_if(node_.outputs, &ValueId::operator bool) > form.most_outputs)
      keep_worse(worst, refusal("may give only " + counted(form.most_outputs, "output")));
    if (!form.doubt.empty()) keep_worse(worst, refusal(form.doubt, Effect::unknown));
    return worst;
  }

  Misfit refusal(const std::string& clause, Effect effect = Effect::fails,
                 Misfit::Kind kind = Misfit::Kind::form) const {
    return {effect, kind, name_ + " " + clause};
  }

  Misfit types_against(const std::vector<ValueId>& values, const std::vector<TypeSet>& lists,
                       std::string_view verb) const {
    constexpr Misfit::Kind kind = Misfit::Kind::type;
    Misfit worst;
    for (size_t index = 0; index < values.size(); ++index) {
      TypeSet type = values[index] ? operands_(values[index]).type : 0;
      if (const auto other = table_.converts.find(type); other != table_.converts.end()) {
        keep_worse(worst, {Effect::note, kind,
                           fmt::format("{} is turned into {}", type_word(type),
                                       type_word(other->second))});
        type = other->second;
      }
      const TypeSet allowed = index < lists.size() && lists[index] ? lists[index] : table_.types;
      if (type == 0 || (type & allowed) != 0) continue;
      const std::string word = type_word(type);
      keep_worse(worst,
                 table_.has_partial_types && (type & table_.types) != 0
                     ? refusal("is not listed for " + word, Effect::unknown, kind)
                     : refusal(fmt::format("does not {} {}", verb, word), Effect::fails, kind));
    }
    return worst;
  }

  Misfit inputs_against(const OperatorForm& form) const {
    const std::optional<size_t> rank =
        node_.input(0) ? operands_(node_.input(0)).rank : std::nullopt;
    if (rank && !form.ranks.has(static_cast<int64_t>(*rank)))
      return refusal(fmt::format("does not take an input of rank {}", *rank));
    for (const int64_t index : form.absent) {
      if (node_.input(index)) return refusal(fmt::format("does not take its input {}", index));
    }
    Misfit worst;
    for (const int64_t index : form.constant) {
      if (!node_.input(index)) continue;
      const Constancy constancy = operands_(node_.input(index)).constancy;
      const std::string needs = fmt::format("needs a constant as its input {}", index);
      if (constancy == Constancy::varies) return refusal(needs);
      if (constancy == Constancy::derived && !table_.folds)
        worst = refusal(needs + ", which the target would have to work out", Effect::unknown);
    }
    return worst;
  }

  Misfit zeros_against(const OperatorForm& form) const {
    constexpr uint64_t most_read_bytes = uint64_t{1} << 20;
    Misfit worst;
    for (const int64_t index : form.zero) {
      if (!node_.input(index)) continue;
      const std::string needs = fmt::format("needs zeros as its input {}", index);
      const TensorPtr tensor = constant_tensor(model_, node_.input(index));
      if (!tensor || !tensor->data || tensor->bytes() > most_read_bytes ||
          model_.origin().data_missing) {
        worst = refusal(needs + ", which was not read", Effect::unknown);
      } else if (tensor->data->read_all().find_first_not_of('\0') != std::string::npos) {
        return refusal(needs);
      }
    }
    return worst;
  }

  Misfit attributes_against(const OperatorForm& form) const {
    for (const auto& [name, allowed] : form.attributes) {
      const Attribute* attribute = node_.attribute(name);
      if (attribute == nullptr) continue;
      for (const std::string& text : element_texts(*attribute)) {
        if (std::ranges::count(allowed, text) == 0)
          return refusal(fmt::format("does not take {} = {}", name, describe(*attribute)));
      }
    }
    return {};
  }

  const TargetTable& table_;
  const Model& model_;
  const Node& node_;
  const OperandLookup& operands_;
  std::string name_;
  int64_t opset_;
};

/// ONNX Runtime leaves DequantizeLinear for the provider, which may have kernels for the integers.
bool is_folded_on_loading(const Node& node, const OperandLookup& operands) {
  const auto is_constant = [&](ValueId output) {
    return !output || operands(output).constancy != Constancy::varies;
  };
  return node.op_type != "DequantizeLinear" && std::ranges::all_of(node.outputs, is_constant);
}

/// The type of a new node's output, for the operators that passes add. Shape inference has not seen
/// such a node yet. Empty where the operator's traits do not tell.
TypeSet new_output_type(const Node& node, const OperandLookup& operands) {
  if (const Attribute* to = node.is("Cast") ? node.attribute("to") : nullptr)
    return to->integers.empty() ? 0 : type_bit(static_cast<ElementType>(to->integers[0]));
  if (node.is("ConstantOfShape")) {
    const Attribute* value = node.attribute("value");
    return type_bit(value && !value->tensors.empty() ? value->tensors[0]->type
                                                     : ElementType::float32);
  }
  if (has_trait(node, Trait::shape_query)) return type_bit(ElementType::int64);
  if (has_trait(node, Trait::comparison)) return type_bit(ElementType::boolean);
  if (node.is("Where") || node.is("DequantizeLinear")) return operands(node.input(1)).type;
  constexpr Trait keeps_type = Trait::elementwise | Trait::layout | Trait::gather |
                               Trait::reduction | Trait::product | Trait::softmax;
  const bool is_same = has_trait(node, keeps_type) || node.is("Concat") || node.is("Range");
  return is_same && !has_trait(node, Trait::quantization | Trait::cast | Trait::discrete)
             ? operands(node.input(0)).type
             : 0;
}

}  // namespace

std::string_view misfit_kind_name(Misfit::Kind kind) {
  constexpr std::array<std::string_view, 8> names{"operator",  "control-flow", "opset",
                                                  "type",      "form",         "open-dimensions",
                                                  "file-size", "ir-version"};
  return names[static_cast<size_t>(kind)];
}

Misfit fit_node(const TargetTable& table, const Model& model, const Node& node,
                const OperandLookup& operands) {
  if (node.is("Constant")) return {};
  Misfit own = NodeJudge(table, model, node, operands).judge();
  if (table.fallback.empty() || own.effect < Effect::unknown) return own;
  Misfit behind = NodeJudge(find_target(table.fallback).table(), model, node, operands).judge();
  if (table.folds && is_folded_on_loading(node, operands)) return behind;
  if (own.effect != Effect::fails) return own;
  if (behind.effect == Effect::fails) return behind;
  own.effect = behind.effect == Effect::unknown ? Effect::unknown : Effect::cpu;
  if (own.effect == Effect::unknown) own.reason += "; on the CPU, " + behind.reason;
  return own;
}

std::string why_not_taken(const TargetTable& table, const Model& model,
                          std::span<const NodeId> added, std::span<const NodeId> touched,
                          const std::function<Operand(ValueId)>& old_operands) {
  std::map<ValueId, Operand> made;
  const OperandLookup operands = [&](ValueId value) -> Operand {
    if (!value) return {};
    if (const TensorPtr tensor = constant_tensor(model, value))
      return {type_bit(tensor->type), tensor->dims.size(), Constancy::stored};
    return made.contains(value) ? made.at(value) : old_operands(value);
  };
  const auto varies = [&](ValueId input) {
    return input && operands(input).constancy == Constancy::varies;
  };
  // Ids grow as nodes are added, and a node is added after those that it reads.
  for (const NodeId id : added) {
    const Node& node = model.node(id);
    for (const ValueId output : node.outputs) {
      Operand operand = operands(output);
      if (operand.type == 0 && output == node.output(0))
        operand.type = new_output_type(node, operands);
      if (node.subgraphs().empty() && !node.is("DequantizeLinear") &&
          std::ranges::none_of(node.inputs, varies))
        operand.constancy = Constancy::derived;
      made[output] = operand;
    }
  }

  std::map<std::string, Effect> before;
  std::vector<NodeId> old(touched.begin(), touched.end());
  for (size_t next = 0; next < old.size(); ++next) {
    const Node& node = model.node(old[next]);
    Effect& effect = before[operator_key(node.domain, node.op_type)];
    effect = std::max(effect, fit_node(table, model, node, operands).effect);
    for (const GraphId graph : node.subgraphs())
      std::ranges::copy(model.nodes(graph), std::back_inserter(old));
  }
  for (const NodeId id : added) {
    const Node& node = model.node(id);
    const Misfit misfit = fit_node(table, model, node, operands);
    if (misfit.effect >= Effect::unknown &&
        misfit.effect > before[operator_key(node.domain, node.op_type)])
      return fmt::format("in {}, {}", table.title, misfit.reason);
  }
  return "";
}

}  // namespace tare
