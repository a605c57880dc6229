// Telling payloads apart cheaply, and proving them equal. Answers are cached with the payloads.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0);
/// A hash of a few short stretches, or of everything if the payload is small.
uint64_t sample_of(const Payload& payload);
Digest digest_of(const Payload& payload, Progress& progress);

/// Splits payloads of one size into sets with equal bytes, and returns those of two or more as
/// ascending indices. Every member is compared byte for byte, and read at most three times.
std::vector<std::vector<size_t>> equal_sets(std::span<const Payload* const> payloads,
                                            Progress& progress);
/// Equal in type, shape and bytes, however each is stored.
bool same_content(const Tensor& left, const Tensor& right, Progress& progress);

}  // namespace tare
