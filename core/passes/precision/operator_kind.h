// How an operator passes a rounding error in its inputs on to its result. This is coarser than the
// operator's traits, from which it is mostly derived: Concat counts as elementwise here.
#pragma once

#include <cstdint>

#include "core/ir/model.h"

namespace tare {

enum class OperatorKind : uint8_t {
  layout,         ///< Moves or converts the elements of its first input: Reshape, Slice, Cast.
  lookup,         ///< Picks elements of its first input by its second: Gather.
  elementwise,    ///< Maps or joins all its inputs, with no weight of its own: Add, Clip, Concat.
  reduction,      ///< Gives a statistic of its first input: ReduceMean, MaxPool.
  product,        ///< MatMul, Conv and their kin, and custom operators, which may hide one.
  normalization,  ///< Its result does not depend on the scale of its input. Softmax counts too.
  other,          ///< Its result does not carry its inputs' digits: ArgMax, Less, Shape, LSTM.
};

OperatorKind operator_kind(const Node& node);

/// The type that a Cast gives, or undefined.
ElementType cast_target(const Node& cast);

}  // namespace tare
