// What kind of operator a node is. Passes and analyses ask here, so that an operator is classified
// once:
//
//   has_trait(node, Trait::reshape)               Reshape, Flatten, Squeeze or Unsqueeze
//   has_trait(node, Trait::layout | Trait::cast)  has either trait
//
// The table covers ONNX's operators and the common ones of ONNX Runtime. An operator that it does
// not list has no trait, so the lack of one proves nothing: an unknown operator may be random.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/ir/model.h"

namespace tare {

/// The domain of ONNX Runtime's own operators.
inline constexpr const char* runtime_domain = "com.microsoft";

enum class Trait : uint32_t {
  none = 0,

  /// Maps each element of its first input by itself, and keeps the shape: Relu, Cast, Clip.
  unary = 1 << 0,
  /// Combines its inputs element by element, after broadcasting them: Add, Less, Where.
  broadcasting = 1 << 1,
  elementwise = unary | broadcasting,
  /// f(a, b) = f(b, a), bit for bit. Not Max or Min, whose result for a NaN depends on the order.
  commutative = 1 << 2,
  /// f(f(x)) = f(x), and it has no other input or attribute.
  idempotent = 1 << 3,
  comparison = 1 << 4,
  /// Gives truth values, signs or bit patterns rather than quantities: Less, And, Sign, BitShift.
  discrete = 1 << 5,
  cast = 1 << 6,
  activation = 1 << 7,

  /// Gives the same elements in the same order another shape.
  reshape = 1 << 8,
  /// Only moves, repeats or drops elements of its first input, whatever their values: Transpose,
  /// Slice, Expand and every `reshape`.
  layout = 1 << 9,
  /// Picks elements of its first input by the indices in its second.
  gather = 1 << 10,
  /// Reads only the shape of its input.
  shape_query = 1 << 11,

  /// ReduceSum and the other Reduce operators.
  reduction = 1 << 12,
  pooling = 1 << 13,
  normalization = 1 << 14,
  /// Softmax, LogSoftmax and Hardmax.
  softmax = 1 << 15,

  matrix_product = 1 << 16,
  convolution = 1 << 17,
  /// Sums products of two operands, of which one is usually a weight.
  product = matrix_product | convolution,
  recurrent = 1 << 18,
  attention = 1 << 19,

  /// Quantizes, dequantizes, or computes with quantized values.
  quantization = 1 << 20,
  /// May draw random numbers. Dropout does so only in training mode.
  random = 1 << 21,
  /// Runs its subgraphs as the standard defines: If, Loop, Scan and SequenceMap.
  control_flow = 1 << 22,
};

constexpr Trait operator|(Trait left, Trait right) {
  return static_cast<Trait>(static_cast<uint32_t>(left) | static_cast<uint32_t>(right));
}

/// Whether the node's operator, in the node's domain, has any of these traits.
bool has_trait(const Node& node, Trait traits);

/// The same by the operator's name alone, so that a runtime's own "Conv" or "QLinearFoo" counts.
/// That is a guess: use it to colour a node or to leave it alone, and never to rewrite it.
bool name_suggests(const Node& node, Trait traits);

/// The operators of a domain that have any of these traits, sorted.
std::vector<std::string_view> operators_with(Trait traits, std::string_view domain = "");

}  // namespace tare
