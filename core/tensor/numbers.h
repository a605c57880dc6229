// The elements of any tensor as numbers or as text, reading only those that are asked for.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/tensor/tensor.h"

namespace tare {

bool is_floating(ElementType type);
/// Whether read_numbers() can read it: of a known type, and not strings.
bool is_numeric(const Tensor& tensor);

/// Fills `out` with the elements from index `first` on. A complex number gives its magnitude.
void read_numbers(const Tensor& tensor, uint64_t first, std::span<double> out);
/// All of them, for a tensor known to be small.
std::vector<double> read_numbers(const Tensor& tensor);
/// Up to `count` elements from `first` on, each with the digits that identify it.
std::vector<std::string> element_texts(const Tensor& tensor, uint64_t first, size_t count);

}  // namespace tare
