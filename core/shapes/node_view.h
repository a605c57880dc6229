// A node together with its opset and the facts about its inputs. It hides where an opset keeps an
// operand: axes() gives the same list for Squeeze<axes = [0]>(x) and for Squeeze(x, [0]).
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/shapes/facts.h"

namespace tare {

/// One axis of a Slice.
struct SliceAxis {
  size_t axis = 0;
  Expr start;
  Expr end;
  int64_t step = 1;
};

/// The elements that a slice takes from a dimension of known size.
struct SliceRange {
  int64_t first = 0;
  int64_t count = 0;
  int64_t step = 1;
};

struct NodeView {
  const Node& node;
  int64_t opset;
  const Facts& facts;

  const Fact& input(size_t index) const { return facts[node.input(index)]; }
  int64_t integer(std::string_view attribute, int64_t fallback) const;
  float real(std::string_view attribute, float fallback) const;
  std::string_view text(std::string_view attribute, std::string_view fallback) const;
  /// A list that is an attribute before opset `input_since` and an input from then on. Empty if it
  /// is omitted; nothing if it is not known.
  std::optional<Exprs> operand(std::string_view attribute, size_t index, int64_t input_since) const;
  /// The same for axes, made non-negative and sorted, in a tensor of the given rank.
  std::optional<std::vector<int64_t>> axes(size_t rank, int64_t input_since) const;
  /// Nothing unless the axes and steps are known and valid.
  std::optional<std::vector<SliceAxis>> slice_axes() const;
};

/// An axis counted from the front, if it lies within the rank.
std::optional<size_t> normalized_axis(int64_t axis, size_t rank);
/// For each axis of a Transpose's result, the axis that it is in an input of this rank. Nothing if
/// the node's `perm` does not fit that rank.
std::optional<std::vector<int64_t>> transpose_order(const Node& transpose, size_t rank);
std::optional<SliceRange> slice_range(const SliceAxis& slice, int64_t size);

}  // namespace tare
