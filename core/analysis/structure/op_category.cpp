#include "core/analysis/structure/op_category.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace tare {
namespace {

constexpr std::pair<OpCategory, std::string_view> category_members[] = {
    {OpCategory::layer,
     "Conv ConvTranspose ConvInteger DeformConv QLinearConv FusedConv NhwcConv Gemm FusedGemm "
     "QGemm "
     "MatMul MatMulInteger QLinearMatMul FusedMatMul MatMulNBits DynamicQuantizeMatMul "
     "MatMulIntegerToFloat Einsum LSTM GRU RNN MoE"},
    {OpCategory::attention,
     "Attention MultiHeadAttention GroupQueryAttention DecoderAttention QAttention PackedAttention "
     "DecoderMaskedMultiHeadAttention DecoderMaskedSelfAttention RotaryEmbedding"},
    {OpCategory::normalization,
     "BatchNormalization InstanceNormalization LayerNormalization GroupNormalization GroupNorm "
     "RMSNormalization LpNormalization MeanVarianceNormalization LRN SkipLayerNormalization "
     "SimplifiedLayerNormalization SkipSimplifiedLayerNormalization EmbedLayerNormalization"},
    {OpCategory::activation,
     "Relu LeakyRelu PRelu ThresholdedRelu Elu Selu Celu Gelu FastGelu BiasGelu QuickGelu Erf "
     "Sigmoid HardSigmoid HardSwish Swish Mish Tanh Softmax LogSoftmax Hardmax Softplus Softsign "
     "Clip"},
    {OpCategory::pool,
     "MaxPool AveragePool LpPool GlobalMaxPool GlobalAveragePool GlobalLpPool MaxRoiPool MaxUnpool "
     "RoiAlign"},
    {OpCategory::dropout, "Dropout BiasDropout"},
    {OpCategory::quantization, "QuantizeLinear DequantizeLinear DynamicQuantizeLinear"},
    {OpCategory::transform,
     "Transpose Gather GatherElements GatherND GatherBlockQuantized ScatterElements ScatterND "
     "DepthToSpace SpaceToDepth Resize Upsample GridSample"},
    {OpCategory::tensor, "Concat Split Slice Pad Tile Expand Trilu"},
    {OpCategory::shape,
     "Shape Size Reshape Flatten Squeeze Unsqueeze Identity Cast CastLike ConstantOfShape Range"},
};

std::unordered_map<std::string_view, OpCategory> categories_by_name() {
  std::unordered_map<std::string_view, OpCategory> table;
  for (auto [category, names] : category_members) {
    while (!names.empty()) {
      const std::string_view name = names.substr(0, names.find(' '));
      table.emplace(name, category);
      names.remove_prefix(std::min(names.size(), name.size() + 1));
    }
  }
  return table;
}

}  // namespace

OpCategory op_category(const Node& node) {
  static const auto table = categories_by_name();
  if (const auto found = table.find(node.op_type); found != table.end()) return found->second;
  const bool runs_graphs = std::ranges::any_of(
      node.attributes, [](const Attribute& attribute) { return !attribute.graphs.empty(); });
  return runs_graphs ? OpCategory::control : OpCategory::other;
}

}  // namespace tare
