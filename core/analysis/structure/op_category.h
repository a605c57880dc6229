// The kind of work that an operator does, for colouring and for summaries.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/ir/model.h"

namespace tare {

enum class OpCategory : uint8_t {
  layer,  ///< Convolutions, matrix products and recurrent cells.
  attention,
  normalization,
  activation,
  pool,
  dropout,
  quantization,
  transform,  ///< Reorders or picks elements.
  tensor,     ///< Joins, splits or pads.
  shape,      ///< Reads or changes only a shape or a type.
  control,    ///< Runs subgraphs.
  other,
};

inline constexpr size_t op_category_count = static_cast<size_t>(OpCategory::other) + 1;

/// Goes by the operator's name in any domain, so that a runtime's own variants match too.
OpCategory op_category(const Node& node);

}  // namespace tare
