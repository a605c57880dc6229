#include "core/passes/precision/schemes.h"

#include <algorithm>

#include "core/ir/scopes.h"
#include "core/measure/decoder.h"
#include "core/passes/precision/static_int8.h"
#include "core/tensor/lossy.h"

namespace tare {
namespace {

using Form = Scheme::Form;

/// Whether a product is x·W or x·W + c.
bool is_plain_product(const Node& node) {
  return std::ranges::all_of(node.attributes, [](const Attribute& attribute) {
    if (attribute.name == "alpha" || attribute.name == "beta")
      return attribute.reals == std::vector{1.0F};
    return attribute.name == "transB" ||
           (attribute.name == "transA" && attribute.integers == std::vector<int64_t>{0});
  });
}

/// Whether all readers are lookups or plain products that agree on the channel axis, so that other
/// operators can take their place.
bool has_plain_readers(const Model& model, const WeightRole& role) {
  return role.is_plain && role.weight.tensor->dims.size() == 2 &&
         root_graph(model, model.value(role.weight.value).graph) == main_graph &&
         std::ranges::all_of(role.readers, [&](const WeightReader& reader) {
           const Node& node = model.node(reader.node);
           return reader.channel_axis == role.readers[0].channel_axis && node.output(0) &&
                  model.graph(node.graph).editable && opset_version(model, node.graph) >= 7 &&
                  (reader.kind == WeightReader::Kind::table ||
                   (reader.kind == WeightReader::Kind::product && reader.input == 1 &&
                    is_plain_product(node)));
         });
}

bool fits_dynamic(const Model& model, const WeightRole& role) {
  // A longer sum of inputs times levels could overflow an int32.
  constexpr int64_t longest_sum = INT32_MAX / (255 * 127);
  return has_plain_readers(model, role) && role.weight.tensor->type == ElementType::float32 &&
         WeightMatrix(role).length() <= longest_sum &&
         (!role.readers.back().is_lookup() || role.readers[0].channel_axis == 0);
}

/// Runtimes fuse a DequantizeLinear of blocks only into a MatMul that reads it directly.
bool fits_blocked(const Model& model, const WeightRole& role) {
  const Node& reader = model.node(role.readers[0].node);
  return has_plain_readers(model, role) && role.readers.size() == 1 && role.views.empty() &&
         reader.is("MatMul") && reader.graph == model.value(role.weight.value).graph &&
         role.weight.tensor->type == ElementType::float32;
}

/// The wanted block if it divides the length, or else an even one near it that does; or 0.
uint64_t dividing_block(uint64_t length, uint64_t wanted) {
  constexpr uint64_t shortest = 10;
  if (length % wanted == 0) return wanted;
  for (uint64_t block = wanted * 3 / 2; block >= shortest; block -= 2) {
    if (length % block == 0) return block;
  }
  return 0;
}

bool has_decoder_cache(const Model& model) {
  const std::optional<Decoder> decoder = Decoder::find(std::make_shared<const Model>(model));
  return decoder && decoder->has_cache();
}

}  // namespace

std::string_view form_name(Form form) {
  constexpr std::array names{"unchanged", "float16", "folded",     "lookup", "nbits",  "dequantize",
                             "dynamic",   "static",  "dequantize", "nbits",  "dynamic"};
  return names.at(static_cast<size_t>(form));
}

int64_t opset_for(const Model& model, const WeightRole& role, Scheme scheme) {
  switch (scheme.form) {
    case Form::unchanged:
      return 0;
    case Form::signed_dynamic:
    case Form::unsigned_dynamic:
      return 11;
    case Form::static_inputs:
      return 13;
    // DequantizeLinear has an axis from opset 13, float16 from 19, and blocks from 21.
    case Form::blocked:
    case Form::dequantized:
      return scheme.block > 0 ? 21 : role.weight.tensor->type == ElementType::float16 ? 19 : 13;
    // Before opset 9, a Constant node holds no integers.
    default:
      return can_hold_initializers(model, model.value(role.weight.value).graph) ? 7 : 9;
  }
}

WeightMatrix::WeightMatrix(const WeightRole& role) : tensor(role.weight.tensor) {
  const WeightReader& first = role.readers[0];
  const std::span dims(tensor->dims);
  if (dims.size() == 2) {
    summed_axis = first.summed_axis;
    return;
  }
  const size_t outer = first.channel_axis < first.summed_axis ? first.channel_axis + 1 : 1;
  const auto count = [](auto part) {
    return static_cast<int64_t>(element_count(part).value_or(0));
  };
  tensor = make_tensor(tensor->type, {count(dims.first(outer)), count(dims.subspan(outer))},
                       tensor->data);
}

std::optional<size_t> plain_block_axis(const WeightRole& role) {
  // The scales of shorter blocks would outweigh the four bits saved.
  constexpr int64_t shortest_block = 9;
  const Dims& dims = role.weight.tensor->dims;
  const WeightReader& first = role.readers[0];
  if (dims[first.summed_axis] >= shortest_block) return first.summed_axis;
  // A convolution of few channels also sums along its kernel, which may be longer.
  const bool has_kernel = first.kind == WeightReader::Kind::convolution && role.views.empty();
  return has_kernel && dims.back() >= shortest_block ? std::optional(dims.size() - 1)
                                                     : std::nullopt;
}

SchemeChooser::SchemeChooser(const PassContext& context, const SchemeRules& rules)
    : context_(context),
      model_(context.model),
      rules_(rules),
      runs_token_by_token_(has_decoder_cache(context.model)) {}

Scheme SchemeChooser::folded(const WeightRole& role, int bits, uint64_t block) {
  const uint64_t fitting = bits == 4 ? dividing_block(WeightMatrix(role).length(), block) : 0;
  return {Form::folded, fitting > 0 ? 4 : 8, fitting};
}

Scheme SchemeChooser::with_bits(const WeightRole& role, int bits, uint64_t block) const {
  // Some targets take integer weights only behind DequantizeLinear.
  if (rules_.form || !context_.target.runs("Cast", ElementType::int8))
    return by_name(role, bits, block);
  const bool has_operators = context_.target.has_runtime_operators;
  const bool fills_blocks = WeightMatrix(role).length() % block == 0;
  const bool fits_nbits = has_operators && fills_blocks && has_plain_readers(model_, role);
  if (bits == 4) {
    if (fits_nbits) return {Form::nbits, 4, block};
    if (!has_operators && fills_blocks && fits_blocked(model_, role) &&
        context_.target.runs("DequantizeLinear", ElementType::int4))
      return {Form::blocked, 4, block};
    const Scheme scheme = folded(role, 4, block);
    return scheme.bits == 4 ? scheme : with_bits(role, 8, 32);
  }
  if (role.readers[0].is_lookup() && fits_dynamic(model_, role)) return {Form::lookup, 8};
  return fits_nbits && runs_token_by_token_ ? Scheme{Form::nbits, 8, block} : folded(role, 8, 0);
}

Scheme SchemeChooser::by_name(const WeightRole& role, int bits, uint64_t block) const {
  if (bits == 4 && plain_block_axis(role)) {
    // Rows are padded to whole blocks, which a lookup would return and a short row would not repay.
    const auto length = static_cast<uint64_t>(WeightMatrix(role).length());
    const bool fits_nbits =
        context_.target.has_runtime_operators && has_plain_readers(model_, role) &&
        (length % block == 0 || (!role.readers.back().is_lookup() && length > block));
    return {rules_.form == Form::plain_nbits && fits_nbits ? Form::plain_nbits : Form::dequantized,
            4, block};
  }
  if (rules_.form == Form::unsigned_dynamic && fits_dynamic(model_, role))
    return {Form::unsigned_dynamic, 8};
  // A fused operator prepares its weight on loading, which it cannot behind a DequantizeLinear.
  const bool is_fused = std::ranges::any_of(role.readers, &WeightReader::is_fused);
  return {is_fused ? Form::folded : Form::dequantized, 8};
}

std::vector<Scheme> SchemeChooser::ladder(const WeightRole& role) const {
  std::vector<Scheme> schemes;
  const auto add = [&](Scheme scheme) {
    if (std::ranges::count(schemes, scheme) == 0) schemes.push_back(scheme);
  };
  const Scheme own = usual(role);
  for (const uint64_t block : {128, 64}) {
    const Scheme coarser = with_bits(role, 4, block);
    if (rules_.offers_narrower && coarser.form == own.form && coarser.block > own.block)
      add(coarser);
  }
  add(own);
  add(with_bits(role, 8, 32));
  const Tensor& tensor = *role.weight.tensor;
  if (tensor.type == ElementType::float32) {
    const float largest = largest_magnitude(tensor, context_.progress);
    if (largest >= least_normal_half && largest <= largest_half) add({Form::half, 16});
  }
  add({Form::unchanged, bit_width(tensor.type)});
  return schemes;
}

bool SchemeChooser::fits_static(const WeightRole& role) const {
  const WeightReader& reader = role.readers[0];
  const Node& node = model_.node(reader.node);
  if (role.readers.size() > 1 || !role.views.empty() || !role.is_plain ||
      node.graph != main_graph || role.weight.tensor->type != ElementType::float32 ||
      reader.is_lookup() || is_weight(model_, node.input(0)))
    return false;
  if (node.input(2)) {
    const TensorPtr bias = constant_tensor(model_, node.input(2));
    if (!bias || bias->dims != Dims{role.weight.tensor->dims[reader.channel_axis]} ||
        context_.keeps(node.input(2)))
      return false;
  }
  if (!node.is("Conv")) return fits_dynamic(model_, role);
  return rules_.activations == SchemeRules::Activations::signed_static ||
         may_round_result(model_, reader.node);
}

std::vector<Scheme> SchemeChooser::fast(const WeightRole& role) const {
  using enum SchemeRules::Activations;
  std::vector<Scheme> schemes;
  const bool is_forced = rules_.activations == signed_static;
  if (rules_.form || rules_.activations == floats ||
      (rules_.bits == 4 && !rules_.offers_narrower) || (runs_token_by_token_ && !is_forced))
    return schemes;
  if (!is_forced && !role.readers.back().is_lookup() && fits_dynamic(model_, role))
    schemes.push_back({Form::signed_dynamic, 8});
  if (fits_static(role)) schemes.push_back({Form::static_inputs, 8});
  return schemes;
}

}  // namespace tare
