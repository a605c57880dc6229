#include "core/measure/inputs/model_inputs.h"

#include <algorithm>
#include <cctype>

#include "core/shapes/facts.h"
#include "core/tensor/numbers.h"

namespace tare {

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return lower.find(part) != std::string::npos; });
}

std::optional<int64_t> ModelInput::fixed_size(size_t axis) const {
  return shape[axis].size.value_or(-1) >= 0 ? shape[axis].size : std::nullopt;
}

std::string ModelInput::key(size_t axis) const {
  return dimension_key(name, axis, shape[axis]);
}

int64_t ModelInput::size(size_t axis, const InputSizes& sizes, int64_t otherwise) const {
  const auto chosen = sizes.find(key(axis));
  return fixed_size(axis).value_or(chosen == sizes.end() ? otherwise : chosen->second);
}

bool ModelInput::is_mask() const {
  // A masked language model's "masked_positions" are indices.
  return mentions_any(name, {"mask"}) && !mentions_any(name, {"masked_pos", "masked_lm"});
}

bool ModelInput::is_lengths() const {
  const bool is_integer =
      type->element == ElementType::int64 || type->element == ElementType::int32;
  const bool is_list = shape.size() <= 1 || (shape.size() == 2 && fixed_size(1) == 1);
  return is_integer && is_list && mentions_any(name + "_", {"len_", "lens_", "length"}) &&
         !mentions_any(name, {"max", "min_", "past", "total", "seqlens_k"});
}

bool ModelInput::is_sample_rate() const {
  return (shape.empty() || (shape.size() == 1 && fixed_size(0).value_or(1) == 1)) &&
         bit_width(type->element) >= 32 &&
         mentions_any("_" + name + "_", {"_sr_", "sample_rate", "samplerate", "sampling_rate"});
}

bool ModelInput::could_be_waveform() const {
  constexpr int64_t shortest = 64;
  return is_floating(type->element) && !is_mask() && !shape.empty() && shape.size() <= 3 &&
         fixed_size(shape.size() - 1).value_or(shortest) >= shortest &&
         (shape.size() < 3 || fixed_size(1) == 1 || mentions_any(shape[1].symbol, {"channel"}));
}

bool ModelInput::is_named_as_waveform() const {
  return mentions_any(name, {"wav", "audio", "speech", "signal", "pcm", "input_values"});
}

std::optional<size_t> ModelInput::channel_axis() const {
  if (shape.size() < 3) return std::nullopt;
  // Three channels come first, so that 1×224×224×3 and 1×3×4×4 are both read as they are meant.
  for (const int64_t channels : {3, 1, 4}) {
    for (const size_t axis : {shape.size() - 3, shape.size() - 1}) {
      if (fixed_size(axis) == channels || mentions_any(shape[axis].symbol, {"channel"}))
        return axis;
    }
  }
  return std::nullopt;
}

std::vector<ModelInput> model_inputs(const Model& model) {
  std::vector<ModelInput> inputs;
  for (const ValueInfo& input : *model.graph(main_graph).inputs) {
    const Value& value = model.value(input.value);
    inputs.push_back({value.name, input.value, input.type, input.type->shape.value_or(Shape{}),
                      !value.is_initializer() && input.type->kind != Type::Kind::optional});
  }
  return inputs;
}

}  // namespace tare
