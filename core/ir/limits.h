// The most that Tare takes, each far above any real model. docs/guarantees.md states them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tare::limits {

/// In all graphs and functions together.
inline constexpr uint64_t nodes = 4'000'000;
/// Attributes, tensors, declarations, imports, functions, graphs and metadata entries together.
inline constexpr uint64_t other_records = 20'000'000;
/// As in NumPy and PyTorch.
inline constexpr size_t rank = 64;
/// Sequences, maps and optionals within each other.
inline constexpr size_t type_depth = 100;
/// Of all tensors together, whether their bytes are there or not. Sums of sizes thus cannot wrap.
inline constexpr uint64_t tensor_bytes = uint64_t{1} << 50;
/// Of the arrays in one .npz file, which are unpacked into memory.
inline constexpr uint64_t archive_bytes = uint64_t{16} << 30;

/// Of all the inputs that verification makes up.
inline constexpr uint64_t sample_elements = uint64_t{1} << 28;

}  // namespace tare::limits
