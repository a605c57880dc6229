#include "core/analysis/cost/multiply_adds.h"

#include <algorithm>
#include <map>

#include "core/ir/operator_traits.h"
#include "core/shapes/einsum.h"

namespace tare {
namespace {

using Count = std::optional<uint64_t>;
using MaybeSizes = std::optional<Dims>;

/// The elements of `dims`, times the dimensions [first, last) of `other`; negative counts from the
/// end.
Count times(const MaybeSizes& dims, const MaybeSizes& other, ptrdiff_t first,
            std::optional<ptrdiff_t> last = {}) {
  if (!dims || !other) return std::nullopt;
  const ptrdiff_t rank = std::ssize(*other);
  const ptrdiff_t begin = first < 0 ? first + rank : first;
  if (begin < 0 || begin > last.value_or(rank) || last.value_or(rank) > rank) return std::nullopt;
  Dims factors = *dims;
  factors.insert(factors.end(), other->begin() + begin, other->begin() + last.value_or(rank));
  return element_count(factors);
}

Count einsum_multiply_adds(const NodeView& view) {
  if (view.node.inputs.size() < 2) return 0;
  const std::optional<EinsumLabels> labels = einsum_labels(view);
  if (!labels) return std::nullopt;
  std::map<char, int64_t> sizes;
  for (size_t input = 0; input < labels->inputs.size(); ++input) {
    const MaybeSizes dims = view.input(input).fixed_dims();
    if (!dims) return std::nullopt;
    for (size_t axis = 0; axis < dims->size(); ++axis) {
      int64_t& size = sizes[labels->inputs[input][axis]];
      size = std::max(size, (*dims)[axis]);
    }
  }
  Dims factors;
  for (const auto& entry : sizes) factors.push_back(entry.second);
  return element_count(factors);
}

Count sum(Count left, Count right) {
  return left && right ? Count(*left + *right) : std::nullopt;
}

}  // namespace

std::optional<uint64_t> multiply_adds(const NodeView& view) {
  const std::string& op = view.node.op_type;
  const auto in = [&](size_t index) { return view.input(index).fixed_dims(); };
  const auto out = [&] { return view.facts[view.node.output(0)].fixed_dims(); };
  if (op == "MatMul" || op == "MatMulInteger" || op == "QLinearMatMul" || op == "MatMulNBits")
    return times(out(), in(0), -1);
  if (op == "Gemm")
    return view.integer("transA", 0) != 0 ? times(out(), in(0), 0, 1) : times(out(), in(0), 1);
  if (op == "Conv" || op == "ConvInteger" || op == "DeformConv") return times(out(), in(1), 1);
  if (op == "QLinearConv") return times(out(), in(3), 1);
  if (op == "ConvTranspose") return times(in(0), in(1), 1);
  if (op == "Einsum") return einsum_multiply_adds(view);
  if (view.node.is_standard() && has_trait(view.node, Trait::recurrent))
    return sum(times(in(1), in(0), 0, 2), times(in(2), in(0), 0, 2));
  if (view.node.is("Attention") || op == "MultiHeadAttention") {
    const size_t past = view.node.is("Attention") ? 4 : 6;
    const MaybeSizes keys = in(1);
    if (!keys) return std::nullopt;
    const ptrdiff_t length = std::ssize(*keys) - 2;
    const Count fresh =
        sum(times(in(0), keys, length, length + 1), times(out(), keys, length, length + 1));
    return view.node.input(past)
               ? sum(fresh, sum(times(in(0), in(past), 2, 3), times(out(), in(past), 2, 3)))
               : fresh;
  }
  const bool does_work =
      op == "CausalConvWithState" ||
      name_suggests(view.node, Trait::product | Trait::recurrent | Trait::attention);
  return does_work ? std::nullopt : Count(0);
}

}  // namespace tare
