// Tensors that are computed from others each time they are read, so that making one costs nothing
// and the work happens while saving, in chunks.
#pragma once

#include <functional>
#include <span>

#include "core/tensor/tensor.h"

namespace tare {

class Spill;

/// Fills `out`, which is aligned for any element, with the bytes from `offset` on. It may be called
/// from several threads.
using ByteSource = std::function<void(uint64_t offset, std::span<std::byte> out)>;

/// `source` is asked only for whole units, and for about `block_bytes` at a time. A payload small
/// enough to stay inline is computed at once.
PayloadPtr generated_payload(uint64_t size, size_t unit_bytes, size_t block_bytes,
                             ByteSource source);

/// What has been written to `bytes`.
TensorPtr spilled_tensor(ElementType type, Dims dims, std::shared_ptr<const Spill> bytes);

/// Fills `out` with the elements from index `first` on.
using ElementSource = std::function<void(uint64_t first, std::span<double> out)>;

/// Casts what `source` gives to float32, float64 or an integer type of 8 to 32 bits.
TensorPtr computed(ElementType type, Dims dims, ElementSource source);

/// To a type that computed() takes, or to float16 or bfloat16.
TensorPtr converted(const TensorPtr& tensor, ElementType type);

/// `old` with other bytes of the same size, and stored in the same way.
TensorPtr with_data(const Tensor& old, PayloadPtr data);

}  // namespace tare
