// Nodes that multiply a value by constants and add constants to it: Add, Sub, Mul and Div with a
// constant operand, and BatchNormalization.
#pragma once

#include <optional>
#include <vector>

#include "core/rewrite/rewriter.h"

namespace tare {

/// y = source × scale + shift. An empty list stands for a step that is not taken.
struct Affine {
  ValueId source;
  std::vector<double> scale;
  std::vector<double> shift;

  /// Whether it only multiplies by powers of two, which rounds nothing wherever it is done.
  bool is_exact() const;
};

/// Where the channels are in a value. If its rank is not known, the last axis is axis 0 of rank 1.
struct ChannelAxis {
  uint64_t count = 0;
  size_t axis = 0;
  size_t rank = 0;
};

/// The value that such a node works on, or an empty id for any other node. Reads no tensor.
ValueId affine_source(const Model& model, const NodeView& view);
/// The constant of an Add, Sub, Mul or Div that has an affine_source().
TensorPtr affine_operand(const Model& model, const NodeView& view);
/// What that node does, with one number for each element of its constant.
Affine arithmetic_of(const Model& model, const NodeView& view);

/// What a node does, with one number for each channel. Nothing if its constants vary along another
/// axis or add axes. The caller must know that the value has that many channels.
std::optional<Affine> affine_by_channel(const Model& model, const NodeView& view,
                                        const ChannelAxis& channels);

bool is_training_norm(const NodeView& view);
/// The elements of a constant of the shape [count].
std::optional<std::vector<double>> constant_vector(const Model& model, ValueId value,
                                                   uint64_t count);
/// Of a floating-point type, int32 or int64, which must hold the values.
TensorPtr tensor_of_numbers(ElementType type, Dims dims, const std::vector<double>& values);
/// Whether no finite value would become infinite in this floating-point type.
bool fit_in_type(const std::vector<double>& values, ElementType type);

/// Whether storing the sum in this type would lose much of the smaller term, as 1 + 10⁻⁸ does.
/// Added one after the other, that term still counts wherever the larger one is cancelled.
bool is_swallowed(double first, double second, ElementType type);

/// Whether another rounding of the value could be magnified without bound, as by Floor, a
/// comparison or a cast to an integer: x × 2 / 6 is exactly 1 for x = 3, and x × 0.333… is not.
/// Follows the value as far as the next product, normalization or the like.
bool is_rounding_decisive(const Model& model, ValueId value);

inline constexpr const char* decisive_rounding_reason =
    "a later node, such as Floor or a comparison, may depend on how it rounds";

}  // namespace tare
