#include "core/measure/decoder.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/analysis/structure/cache_names.h"
#include "core/measure/inputs/conversion.h"
#include "core/measure/inputs/model_inputs.h"
#include "core/shapes/facts.h"
#include "core/tensor/floats.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

constexpr int64_t tokens_with_cache = 128;
/// Without one, each token costs a run over all before it.
constexpr int64_t tokens_without_cache = 24;
/// Fewer classes are tags, not words.
constexpr int64_t least_vocabulary = 200;

bool is_open(const Dim& dim) {
  return dim.size.value_or(-1) < 0;
}

/// Gives an input other numbers, in the type that it has. Does nothing if there is no such input.
void set_numbers(NamedArrays& inputs, const std::string& name, const Dims& dims,
                 const std::vector<double>& numbers) {
  const auto found = std::ranges::find(inputs, name, &NamedArrays::value_type::first);
  if (name.empty() || found == inputs.end()) return;
  found->second =
      make_array(found->second->type, dims, [&](uint64_t index) { return numbers[index]; });
}

/// Draws from the scores at the last position of one text.
double draw_token(const Tensor& logits, int64_t text, std::mt19937& random) {
  std::vector<float> weights(logits.dims[2]);
  read_floats(logits, ((text + 1) * logits.dims[1] - 1) * weights.size(), weights);
  const float best = std::ranges::max(weights);
  for (float& weight : weights) weight = std::exp(weight - best);
  double left = std::accumulate(weights.begin(), weights.end(), 0.0) *
                (static_cast<double>(random()) / 0x1p32);
  size_t token = 0;
  while (token + 1 < weights.size() && (left -= weights[token]) > 0) ++token;
  return static_cast<double>(token);
}

}  // namespace

std::optional<Decoder> Decoder::find(const Snapshot& model) {
  Decoder found;
  found.model_ = model;
  std::map<std::string, Cache> pasts;
  for (const ValueInfo& input : *model->graph(main_graph).inputs) {
    const std::string& name = model->value(input.value).name;
    const Type& type = *input.type;
    if (model->value(input.value).is_initializer() || !type.shape) continue;
    const Shape& shape = *type.shape;
    const bool is_text = shape.size() == 2 && is_open(shape[1]);
    if (is_text && mentions_any(name, {"mask"})) {
      if (!mentions_any(name, {"encoder"})) found.mask_ = name;
    } else if (is_text && mentions_any(name, {"position"})) {
      found.positions_ = name;
    } else if (shape.size() == 2 && !is_floating(type.element) &&
               mentions_any(name, {"input", "token", "ids"})) {
      if (found.ids_.empty() || mentions_any(name, {"decoder"})) found.ids_ = name;
    } else if (type.element == ElementType::boolean && mentions_any(name, {"cache"})) {
      found.cache_switch_ = name;
    } else if (shape.size() >= 3 && mentions_any(name, {"past", "cache"})) {
      const auto axis = std::find_if(shape.rbegin(), shape.rend() - 1, is_open);
      if (axis != shape.rend() - 1)
        pasts[cache_name(name)] = {name, static_cast<size_t>(shape.rend() - axis - 1)};
    } else if (is_floating(type.element)) {
      found.stands_alone_ = false;
    }
  }
  for (const ValueInfo& output : *model->graph(main_graph).outputs) {
    const std::string& name = model->value(output.value).name;
    if (const auto past = pasts.find(cache_name(name)); past != pasts.end()) {
      found.caches_[name] = past->second;
    } else if (found.logits_.empty() && mentions_any(name, {"logit"}) &&
               (!output.type->shape || output.type->shape->size() == 3)) {
      found.logits_ = name;
    }
  }
  if (found.ids_.empty() || found.logits_.empty()) return std::nullopt;
  return found;
}

NamedArrays Decoder::prompt(NamedArrays inputs, const Tokens& tokens) const {
  const Dims dims{std::ssize(tokens.ids) / tokens.count, tokens.count};
  std::vector<double> positions(tokens.ids.size());
  for (size_t i = 0; i < positions.size(); ++i)
    positions[i] = static_cast<double>(i % tokens.count);
  set_numbers(inputs, ids_, dims, tokens.ids);
  set_numbers(inputs, positions_, dims, positions);
  set_numbers(inputs, mask_, dims, std::vector(tokens.ids.size(), 1.0));
  for (auto& [name, tensor] : inputs) {
    if (name == cache_switch_)
      tensor = make_tensor(tensor->type, tensor->dims, std::vector<uint8_t>(tensor->count()));
    for (const auto& [output, cache] : caches_) {
      if (cache.input != name) continue;
      Dims empty = tensor->dims;
      empty.at(cache.axis) = 0;
      tensor = make_tensor(tensor->type, empty, memory_payload(""));
    }
  }
  return inputs;
}

NamedArrays Decoder::step_after(NamedArrays inputs, const NamedArrays& outputs,
                                const Tokens& tokens) const {
  const int64_t batch = std::ssize(tokens.ids) / tokens.count;
  // Each row of an input goes on: with ones for a mask, and counting up for positions.
  const auto extend = [&](const std::string& name, bool is_mask) {
    const TensorPtr old = name.empty() ? nullptr : array_named(inputs, name);
    if (!old || old->count() == 0) return;
    const std::vector<double> before = read_numbers(*old);
    const int64_t width = old->dims[1];
    std::vector<double> after;
    for (auto row = before.begin(); row != before.end(); row += width) {
      if (is_mask) after.insert(after.end(), row, row + width);
      for (int64_t i = 1; i <= tokens.count; ++i)
        after.push_back(is_mask ? 1 : row[width - 1] + static_cast<double>(i));
    }
    set_numbers(inputs, name, {old->dims[0], std::ssize(after) / old->dims[0]}, after);
  };
  extend(mask_, true);
  extend(positions_, false);
  set_numbers(inputs, ids_, {batch, tokens.count}, tokens.ids);
  for (auto& [name, tensor] : inputs) {
    if (name == cache_switch_)
      tensor = make_tensor(tensor->type, tensor->dims, std::vector<uint8_t>(tensor->count(), 1));
    for (const auto& [output, cache] : caches_) {
      const TensorPtr present = cache.input == name ? array_named(outputs, output) : nullptr;
      // Some decoders return an empty cache for one that has not changed.
      if (present && present->count() > 0) tensor = present;
    }
  }
  return inputs;
}

NamedArrays Decoder::next_step(const NamedArrays& inputs, const NamedArrays& outputs,
                               int64_t count) const {
  const TensorPtr ids = array_named(inputs, ids_);
  if (ids->count() == 0) return inputs;
  const std::vector<double> before = read_numbers(*ids);
  Tokens tokens{std::min(count, ids->dims[1])};
  for (auto row = before.begin(); row != before.end(); row += ids->dims[1])
    tokens.ids.insert(tokens.ids.end(), row, row + tokens.count);
  return step_after(inputs, outputs, tokens);
}

int64_t Decoder::token_count(const NamedArrays& inputs) const {
  return static_cast<int64_t>(array_named(inputs, ids_)->count());
}

NamedArrays Decoder::shortened(const NamedArrays& inputs, int64_t count) const {
  const TensorPtr ids = array_named(inputs, ids_);
  const TensorPtr mask = mask_.empty() ? nullptr : array_named(inputs, mask_);
  if (token_count(inputs) <= count || (mask && std::ranges::count(read_numbers(*mask), 0) > 0))
    return inputs;
  const std::vector<double> all = read_numbers(*ids);
  Tokens tokens{std::min(ids->dims[1], std::max<int64_t>(16, count / ids->dims[0]))};
  for (auto row = all.begin(); row != all.end(); row += ids->dims[1])
    tokens.ids.insert(tokens.ids.end(), row, row + tokens.count);
  return prompt(inputs, tokens);
}

std::optional<Sample> Decoder::own_text(Backend& backend, const InputSizes& sizes,
                                        TextOptions options, Progress& progress) const {
  InputSizes batched = sizes;
  for (const ValueInfo& input : *model_->graph(main_graph).inputs) {
    const std::optional<Shape>& shape = input.type->shape;
    if (shape && shape->size() >= 2 && is_open(shape->front()))
      batched[dimension_key(model_->value(input.value).name, 0, shape->front())] = options.texts;
  }
  const NamedArrays others = complete_samples(*model_, batched, {}).at(0).arrays;
  const int64_t batch = array_named(others, ids_)->dims[0];
  const int64_t length = has_cache() ? tokens_with_cache : tokens_without_cache;
  // Unoptimized, the weights stay mapped, and a model of any size needs no pieces.
  const auto session =
      backend.open(model_, {.optimizing = false, .memory_budget = UINT64_MAX}, progress);
  progress.begin("Sampling the model's own text", length);
  std::mt19937 random(options.seed);
  // Which token begins a text is not in the file, so each begins as if in the middle of one.
  std::vector<std::vector<double>> texts(batch);
  for (auto& text : texts) text = {static_cast<double>(random() % least_vocabulary)};
  const auto last_tokens = [&](int64_t count) {
    Tokens tokens{count};
    for (const auto& text : texts)
      tokens.ids.insert(tokens.ids.end(), text.end() - count, text.end());
    return tokens;
  };
  NamedArrays inputs = prompt(others, last_tokens(1));
  for (int64_t count = 1; count < length; ++count) {
    RunResult result;
    if (fault_in([&] { result = session->run({inputs}, progress); })) return std::nullopt;
    const TensorPtr scores = array_named(result.outputs, logits_);
    if (!scores || scores->dims.size() != 3 || scores->dims[0] != batch || scores->dims[1] == 0 ||
        scores->dims[2] < least_vocabulary || !is_floating(scores->type))
      return std::nullopt;
    for (int64_t text = 0; text < batch; ++text)
      texts[text].push_back(draw_token(*scores, text, random));
    inputs = has_cache() ? step_after(inputs, result.outputs, last_tokens(1))
                         : prompt(others, last_tokens(count + 1));
    progress.advance(1);
  }
  return Sample{"the model's own text", prompt(others, last_tokens(length))};
}

}  // namespace tare
