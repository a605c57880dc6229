// Lazy tensors that change values. Each adds up its error as it is read, so saving measures it for
// free.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <string>

#include "core/tensor/kernels.h"
#include "core/tensor/loss.h"
#include "core/tensor/tensor.h"

namespace tare {

struct LossyTensor {
  TensorPtr tensor;
  LossPtr loss;
};

void add_to(Deviation& total, const Deviation& part);
LossFigures loss_figures(const Deviation& total, uint64_t count);

struct Rounding {
  /// Tells it from every other rounding of the same tensor, whose figures are remembered too.
  std::string name;
  /// Of the result; its elements are whole bytes.
  ElementType type = ElementType::undefined;
  /// Encodes the elements from `first` on into `stored`, and gives in `seen` what a runtime will
  /// make of them.
  std::function<void(uint64_t first, std::span<const float> values, std::span<std::byte> stored,
                     std::span<float> seen)>
      apply;
  /// `apply` is given whole runs of this many elements.
  size_t granule = 1;
  /// See LossFigures.
  std::optional<double> threshold;
};

LossyTensor rounded(const TensorPtr& source, Rounding rounding);

/// Of all the finite values, or 0. Reads the tensor once, and advances `progress` by its bytes.
float largest_magnitude(const Tensor& tensor, Progress& progress);

/// A float32 tensor within float16's range, stored as it was; see Kernels::clip_to_half.
LossyTensor clipped_to_half(const TensorPtr& source);
LossyTensor rounded_to_half(const TensorPtr& source);

}  // namespace tare
