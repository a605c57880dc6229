#include "core/analysis/structure/op_category.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "core/ir/operator_traits.h"

namespace tare {
namespace {

/// The first row that fits counts, so a quantized convolution is a layer.
constexpr std::pair<Trait, OpCategory> categories_by_trait[] = {
    {Trait::product | Trait::recurrent, OpCategory::layer},
    {Trait::attention, OpCategory::attention},
    {Trait::normalization, OpCategory::normalization},
    {Trait::activation, OpCategory::activation},
    {Trait::pooling, OpCategory::pool},
    {Trait::gather, OpCategory::transform},
    {Trait::quantization, OpCategory::quantization},
    {Trait::reshape | Trait::cast | Trait::shape_query, OpCategory::shape},
};

/// The operators that viewers group by custom rather than by a trait.
std::unordered_map<std::string_view, OpCategory> categories_by_name() {
  std::unordered_map<std::string_view, OpCategory> table;
  const auto add = [&](OpCategory category, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) table.emplace(name, category);
  };
  add(OpCategory::layer, {"MoE"});
  add(OpCategory::attention, {"RotaryEmbedding"});
  add(OpCategory::pool, {"MaxRoiPool", "MaxUnpool", "RoiAlign"});
  add(OpCategory::dropout, {"BiasDropout", "Dropout"});
  add(OpCategory::transform, {"DepthToSpace", "GridSample", "Resize", "ScatterElements",
                              "ScatterND", "SpaceToDepth", "Transpose", "Upsample"});
  add(OpCategory::tensor, {"Concat", "Expand", "Pad", "Slice", "Split", "Tile", "Trilu"});
  add(OpCategory::shape, {"ConstantOfShape", "Identity", "Range"});
  return table;
}

}  // namespace

OpCategory op_category(const Node& node) {
  static const auto table = categories_by_name();
  if (const auto found = table.find(node.op_type); found != table.end()) return found->second;
  for (const auto& [traits, category] : categories_by_trait) {
    if (name_suggests(node, traits)) return category;
  }
  const bool runs_graphs = std::ranges::any_of(
      node.attributes, [](const Attribute& attribute) { return !attribute.graphs.empty(); });
  return runs_graphs ? OpCategory::control : OpCategory::other;
}

}  // namespace tare
