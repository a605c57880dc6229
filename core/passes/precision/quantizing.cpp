#include "core/passes/precision/quantizing.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/passes/convert/opset_raising.h"
#include "core/passes/precision/static_int8.h"
#include "core/tensor/lossy.h"

namespace tare {
namespace {

std::string reason_for(Scheme scheme) {
  using enum Scheme::Form;
  const char* where = "behind DequantizeLinear";
  if (scheme.form == folded) where = "widened on loading";
  if (scheme.form == lookup) where = "for a lookup of integers";
  if (scheme.form == nbits || scheme.form == plain_nbits) where = "for MatMulNBits";
  if (scheme.form == signed_dynamic || scheme.form == unsigned_dynamic) where = "for dynamic int8";
  if (scheme.form == static_inputs) where = "for static int8";
  return fmt::format("int{}, a scale for each {}, {}", scheme.bits,
                     scheme.block == 0 ? "channel" : fmt::format("{} values", scheme.block), where);
}

/// A sentence for the user, or null.
const char* note_for(Scheme::Form form) {
  using enum Scheme::Form;
  switch (form) {
    case folded:
      return "A runtime widens the weights behind Cast and Mul once, on loading. They save file "
             "size only.";
    case dequantized:
      return "Weights behind DequantizeLinear make the file smaller. A runtime may turn them into "
             "floats on every run, which takes time and memory; the form \"auto\" avoids that.";
    case unsigned_dynamic:
      return "Dynamic int8 saves run-time memory too. It also rounds each product's input as the "
             "model runs, which the errors of the weights do not show.";
    default:
      return nullptr;
  }
}

class Quantizer {
 public:
  Quantizer(const PassContext& context, const SchemeRules& rules)
      : context_(context),
        model_(context.model),
        converter_(context),
        rules_(rules),
        chooser_(context, rules),
        roles_(find_weight_roles(converter_)),
        plan_(context.precisions != nullptr ? *context.precisions : no_plan_),
        statics_(model_, {}, is_signed()) {}

  PrecisionSurvey survey() {
    PrecisionSurvey found{rules_};
    for (const WeightRole& role : roles_) {
      WeightOffers offers{role};
      for (const Scheme& scheme : chooser_.ladder(role)) {
        if (scheme == chooser_.usual(role)) offers.usual = offers.ladder.size();
        if (const auto offer = priced(role, scheme)) offers.ladder.push_back(*offer);
      }
      for (const Scheme& scheme : chooser_.fast(role)) {
        if (const auto offer = priced(role, scheme)) offers.fast.push_back(*offer);
      }
      if (offers.ladder[offers.usual].scheme.is_quantized())
        found.weights.push_back(std::move(offers));
    }
    return found;
  }

  void run() {
    uint64_t bytes = 0;
    for (const WeightRole& role : roles_) bytes += role.weight.tensor->bytes();
    context_.progress.begin("Finding scales", bytes);
    std::vector<Planned> planned;
    for (const WeightRole& role : roles_) {
      const auto chosen = plan_.weights.find(role.weight.value);
      Planned each{chosen == plan_.weights.end() ? PrecisionPlan::Entry{chooser_.usual(role)}
                                                 : chosen->second,
                   &role};
      if (prepare(each)) planned.push_back(std::move(each));
    }
    if (planned.empty()) return note_quantized_weights();
    raise_opset_for(planned);

    std::set<NodeId> products;
    for (const Planned& each : planned) {
      if (each.scheme.form == Scheme::Form::static_inputs)
        products.insert(each.role->readers[0].node);
    }
    statics_ = StaticValues(model_, products, is_signed());
    for (const Planned& each : planned) {
      context_.progress.check();
      Rewrite rewrite(converter_.rewriter, each.role->weight.value, "");
      store(rewrite, each);
      if (const char* note = note_for(each.scheme.form)) context_.editor.note(note);
      rewrite.commit(each.scheme.form == Scheme::Form::static_inputs ? Growth::any : Growth::none);
    }
    statics_.round_values(converter_, plan_.ranges);
  }

 private:
  struct Planned : PrecisionPlan::Entry {
    const WeightRole* role = nullptr;
  };

  bool is_signed() const { return rules_.activations == SchemeRules::Activations::signed_static; }

  /// Makes the change with stand-in values, and takes it back. Nothing if it is refused.
  std::optional<Offer> priced(const WeightRole& role, Scheme scheme) {
    if (scheme.form == Scheme::Form::unchanged) return Offer{scheme};
    context_.progress.check();
    Planned trial{{scheme}, &role};
    if (scheme.is_quantized()) trial.rounded = placeholder(model_, role, scheme);
    Rewrite rewrite(converter_.rewriter, role.weight.value, "");
    store(rewrite, trial);
    if (!rewrite.objection(Growth::none).empty()) return std::nullopt;
    return Offer{scheme, rewrite.growth()};
  }

  /// Rounds the weight if the plan has not. Records the skip, and returns false, if it stays.
  bool prepare(Planned& each) const {
    const WeightRole& role = *each.role;
    if (each.scheme.form == Scheme::Form::unchanged) {
      context_.editor.skip(role.weight.value, "it keeps its bits, for less error");
      return false;
    }
    if (!each.scheme.is_quantized() || each.rounded) return true;
    each.rounded = context_.pricing_only
                       ? placeholder(model_, role, each.scheme)
                       : round_weight(model_, role, each.scheme, context_.progress);
    if (!each.rounded) context_.editor.skip(role.weight.value, "it holds a NaN or an infinity");
    return each.rounded.has_value();
  }

  void note_quantized_weights() const {
    const auto is_quantized = [](const StoredWeight& weight) {
      return bit_width(weight.tensor->type) <= 8 && weight.tensor->type != ElementType::boolean;
    };
    if (std::ranges::any_of(converter_.large_weights(), is_quantized))
      context_.editor.note("The model has weights of 8 bits or fewer already, and they stay.");
  }

  /// Where the opset cannot rise, the weights take the folded form.
  void raise_opset_for(std::vector<Planned>& planned) const {
    const auto needed = [&](const Planned& each) {
      return opset_for(model_, *each.role, each.scheme);
    };
    const auto is_behind = [&](const Planned& each) {
      return opset_version(model_, model_.value(each.role->weight.value).graph) < needed(each);
    };
    if (std::ranges::none_of(planned, is_behind)) return;
    const int64_t opset = needed(*std::ranges::max_element(planned, {}, needed));
    const int64_t had = opset_version(model_, main_graph).value_or(opset);
    if (raise_opset(context_, std::max(opset, had)) && had < opset) {
      context_.editor.note(fmt::format("The opset was raised from {} to {}, which {} needs.", had,
                                       opset, context_.pass.name));
    }
    for (Planned& each : planned) {
      if (!is_behind(each) || !each.scheme.is_quantized()) continue;
      each = {{SchemeChooser::folded(*each.role, each.scheme.bits, each.scheme.block)}, each.role};
      prepare(each);
    }
    std::erase_if(planned, [&](const Planned& each) {
      if (is_behind(each))
        context_.editor.skip(each.role->weight.value,
                             fmt::format("it needs opset {}", needed(each)));
      return is_behind(each);
    });
  }

  void store(Rewrite& rewrite, const Planned& each) {
    const StoredWeight& source = each.role->weight;
    // The record is of the weight as it is now.
    Change change = converter_.change_of(source);
    uint64_t bytes = 0;
    if (each.scheme.is_quantized()) {
      bytes = store_quantized(rewrite, {*each.role, each.scheme, each.rounded.value()});
      change.reason = reason_for(each.scheme);
      change.loss = each.rounded->data.levels.loss;
    } else {
      const LossyTensor half = rounded_to_half(source.tensor);
      const ValueId stored = converter_.add_beside(rewrite, source, "float16", half.tensor);
      rewrite.replace(source.value,
                      rewrite.cast(stored, ElementType::float16, source.tensor->type));
      bytes = half.tensor->bytes();
      change.reason = "rounded to float16";
      change.loss = half.loss;
    }
    change.saved_bytes = static_cast<int64_t>(source.tensor->stored_bytes() - bytes);
    context_.editor.record(std::move(change));
  }

  uint64_t store_quantized(Rewrite& rewrite, const QuantizedWeight& weight) {
    using enum Scheme::Form;
    switch (weight.scheme.form) {
      case folded:
        return store_folded(converter_, rewrite, weight);
      case nbits:
      case plain_nbits:
        return store_for_nbits(converter_, rewrite, weight);
      case lookup:
      case signed_dynamic:
      case unsigned_dynamic:
        return store_for_integers(converter_, rewrite, weight);
      case static_inputs:
        return statics_.store_weight(converter_, rewrite, weight, plan_.ranges);
      default:
        return store_dequantized(converter_, rewrite, weight);
    }
  }

  const PassContext& context_;
  const Model& model_;
  Converter converter_;
  SchemeRules rules_;
  SchemeChooser chooser_;
  std::vector<WeightRole> roles_;
  PrecisionPlan no_plan_;
  const PrecisionPlan& plan_;
  StaticValues statics_;
};

}  // namespace

void quantize_weights(const PassContext& context, const SchemeRules& rules) {
  Quantizer quantizer(context, rules);
  if (context.survey != nullptr) {
    *context.survey = quantizer.survey();
  } else {
    quantizer.run();
  }
}

}  // namespace tare
