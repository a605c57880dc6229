#include "core/passes/simplify/padding.h"

#include <algorithm>

namespace tare {

std::optional<SpatialPadding> spatial_padding(const Rewriter& rewriter, const NodeView& pad) {
  const auto given = pad.operand("pads", 1, 11);
  const auto amounts = given ? numbers_of(*given) : std::nullopt;
  if (!amounts || amounts->size() < 6 || pad.text("mode", "constant") != "constant" ||
      pad.node.input(3))
    return std::nullopt;
  const std::optional<double> value = pad.node.input(2)
                                          ? rewriter.uniform_value(pad.node.input(2))
                                          : std::optional<double>(pad.real("value", 0));
  if (!value) return std::nullopt;
  SpatialPadding padding{.value = *value};
  for (size_t i = 0; i < amounts->size(); ++i) {
    const bool is_spatial = i % (amounts->size() / 2) >= 2;
    const int64_t amount = (*amounts)[i];
    if (amount < 0 || amount > (is_spatial ? INT32_MAX : 0)) return std::nullopt;
    if (is_spatial) padding.amounts.push_back(amount);
  }
  return padding;
}

std::optional<std::vector<int64_t>> explicit_pads(const NodeView& view, size_t count) {
  const Attribute* given = view.node.attribute("pads");
  std::vector<int64_t> pads = given ? given->integers : std::vector<int64_t>(count);
  const auto is_absurd = [](int64_t pad) { return pad < 0 || pad > INT32_MAX; };
  if (view.text("auto_pad", "NOTSET") != "NOTSET" || pads.size() != count ||
      std::ranges::any_of(pads, is_absurd))
    return std::nullopt;
  return pads;
}

}  // namespace tare
