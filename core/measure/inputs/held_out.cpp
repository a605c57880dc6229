#include "core/measure/inputs/held_out.h"

#include <algorithm>

#include "core/measure/inputs/model_inputs.h"
#include "core/tensor/lazy_tensors.h"

namespace tare {
namespace {

/// 0 if the sample cannot be split.
int64_t batch_size(const Model& model, const Sample& sample) {
  int64_t size = 0;
  for (const ModelInput& input : model_inputs(model)) {
    const TensorPtr array = array_named(sample.arrays, input.name);
    if (!array || array->dims.empty()) continue;
    if (input.shape.empty() || input.fixed_size(0) || bit_width(array->type) < 8 ||
        array->type == ElementType::string || (size > 0 && size != array->dims[0]))
      return 0;
    // A lone axis is more often time than a batch.
    if (array->dims.size() == 1 && !input.is_lengths()) return 0;
    size = array->dims[0];
  }
  return size;
}

TensorPtr rows_of(const TensorPtr& array, int64_t first, int64_t count) {
  if (array->dims.empty()) return array;
  const uint64_t row_bytes = array->bytes() / array->dims[0];
  Dims dims = array->dims;
  dims[0] = count;
  const auto read = [array, start = first * row_bytes](uint64_t offset, std::span<std::byte> out) {
    array->data->read(start + offset, out);
  };
  return make_tensor(array->type, dims, generated_payload(count * row_bytes, 1, chunk_bytes, read));
}

}  // namespace

bool is_held_out(size_t index, size_t count) {
  return index % 4 == std::min<size_t>(count, 4) - 1;
}

std::vector<Sample> samples_where(std::span<const Sample> samples, bool held_out) {
  std::vector<Sample> chosen;
  for (size_t index = 0; index < samples.size(); ++index) {
    if (is_held_out(index, samples.size()) == held_out) chosen.push_back(samples[index]);
  }
  return chosen;
}

std::vector<Sample> split_batch(const Model& model, const Sample& sample, int64_t rows) {
  const int64_t size = batch_size(model, sample);
  if (size <= rows) return {sample};
  std::vector<Sample> parts;
  for (int64_t first = 0; first < size; first += rows) {
    for (auto& [name, array] : parts.emplace_back(sample).arrays)
      array = rows_of(array, first, std::min(rows, size - first));
  }
  return parts;
}

std::vector<Sample> with_lone_batch_split(const Model& model, std::vector<Sample> samples) {
  constexpr int64_t most_parts = 32;
  if (samples.size() != 1) return samples;
  const int64_t rows = (batch_size(model, samples[0]) + most_parts - 1) / most_parts;
  return split_batch(model, samples[0], std::max<int64_t>(1, rows));
}

}  // namespace tare
