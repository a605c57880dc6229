// A model's inputs, and what their names and shapes say about them.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/cost/input_sizes.h"
#include "core/io/arrays/npz.h"

namespace tare {

/// Whether `text`, in any case, holds one of these lower-case parts.
bool mentions_any(std::string_view text, std::initializer_list<std::string_view> parts);
struct ModelInput {
  std::string name;
  ValueId value;
  Shared<Type> type;
  /// Empty if the rank is unknown.
  Shape shape;
  /// It has no default, and is not optional.
  bool is_required = false;

  /// Empty if the axis is open.
  std::optional<int64_t> fixed_size(size_t axis) const;
  /// The name of an open axis in InputSizes.
  std::string key(size_t axis) const;
  /// Its fixed size, or else the one in `sizes`, or else `otherwise`.
  int64_t size(size_t axis, const InputSizes& sizes, int64_t otherwise) const;

  bool is_mask() const;
  /// An integer for each row that says how much of another input is not padding.
  bool is_lengths() const;
  bool is_sample_rate() const;
  /// Floats of shape T, N×T or N×1×T.
  bool could_be_waveform() const;
  bool is_named_as_waveform() const;
  /// The axis before or after two others that has a size of 1, 3 or 4, or is named for channels.
  std::optional<size_t> channel_axis() const;
};

std::vector<ModelInput> model_inputs(const Model& model);

}  // namespace tare
