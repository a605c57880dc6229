#include "core/ir/operator_traits.h"

#include <algorithm>
#include <span>
#include <unordered_map>

namespace tare {
namespace {

struct TraitRow {
  Trait traits;
  /// Separated by spaces. An operator that is in several rows has the traits of all.
  std::string_view operators;
};

// clang-format off
constexpr TraitRow standard_rows[] = {
    {Trait::unary, "Acos Acosh Asin Asinh Atan Atanh Cos Cosh Sin Sinh Tan"},
    {Trait::unary, "Abs Ceil Exp Floor Identity Log Neg Reciprocal Round Shrink Sqrt"},
    {Trait::unary | Trait::activation, "Celu Clip Elu Erf Gelu HardSigmoid HardSwish LeakyRelu Mish"},
    {Trait::unary | Trait::activation, "Relu Selu Sigmoid Softplus Softsign Swish Tanh ThresholdedRelu"},
    {Trait::unary | Trait::cast, "Cast CastLike"},
    {Trait::unary | Trait::discrete, "BitwiseNot IsInf IsNaN Not Sign"},
    {Trait::broadcasting, "Add Div Max Mean Min Mod Mul Pow Sub Sum Where"},
    {Trait::broadcasting | Trait::activation, "PRelu"},
    {Trait::broadcasting | Trait::discrete, "And BitShift BitwiseAnd BitwiseOr BitwiseXor Or Xor"},
    {Trait::broadcasting | Trait::discrete | Trait::comparison, "Equal Greater GreaterOrEqual Less LessOrEqual"},
    {Trait::commutative, "Add And BitwiseAnd BitwiseOr BitwiseXor Equal Mul Or Xor"},
    {Trait::idempotent, "Abs Ceil Floor Identity Relu Round Sign"},

    {Trait::layout | Trait::reshape, "Flatten Reshape Squeeze Unsqueeze"},
    {Trait::layout, "DepthToSpace Expand Identity Slice SpaceToDepth Split Tile Transpose"},
    {Trait::gather, "Gather GatherElements GatherND"},
    {Trait::shape_query, "Shape Size"},

    {Trait::reduction, "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean"},
    {Trait::reduction, "ReduceMin ReduceProd ReduceSum ReduceSumSquare"},
    {Trait::pooling, "AveragePool GlobalAveragePool GlobalLpPool GlobalMaxPool LpPool MaxPool"},
    {Trait::normalization, "BatchNormalization GroupNormalization InstanceNormalization LayerNormalization"},
    {Trait::normalization, "LpNormalization LRN MeanVarianceNormalization RMSNormalization"},
    {Trait::softmax | Trait::activation, "Hardmax LogSoftmax Softmax"},

    {Trait::matrix_product, "Einsum Gemm MatMul"},
    {Trait::matrix_product | Trait::quantization, "MatMulInteger QLinearMatMul"},
    {Trait::convolution, "Conv ConvTranspose DeformConv"},
    {Trait::convolution | Trait::quantization, "ConvInteger QLinearConv"},
    {Trait::recurrent, "GRU LSTM RNN"},
    {Trait::attention, "Attention LinearAttention"},
    {Trait::quantization, "DequantizeLinear DynamicQuantizeLinear QuantizeLinear"},

    {Trait::random, "Bernoulli Dropout Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike"},
    {Trait::control_flow, "If Loop Scan SequenceMap"},
};

constexpr TraitRow runtime_rows[] = {
    {Trait::unary | Trait::activation, "Gelu QuickGelu"},
    {Trait::activation, "BiasGelu FastGelu"},
    {Trait::gather | Trait::quantization, "GatherBlockQuantized"},
    {Trait::normalization, "EmbedLayerNormalization GroupNorm SkipLayerNormalization SkipSimplifiedLayerNormalization"},
    {Trait::normalization | Trait::quantization, "QEmbedLayerNormalization"},

    {Trait::matrix_product, "FusedGemm FusedMatMul"},
    {Trait::matrix_product | Trait::quantization, "DynamicQuantizeMatMul MatMulBnb4 MatMulIntegerToFloat MatMulNBits QGemm"},
    {Trait::convolution, "FusedConv NhwcConv"},
    {Trait::convolution | Trait::quantization, "QLinearConv"},
    {Trait::recurrent | Trait::quantization, "DynamicQuantizeLSTM"},
    {Trait::attention, "Attention DecoderAttention DecoderMaskedMultiHeadAttention DecoderMaskedSelfAttention"},
    {Trait::attention, "GroupQueryAttention MultiHeadAttention PackedAttention"},
    {Trait::attention | Trait::quantization, "QAttention"},
    {Trait::quantization, "DequantizeLinear QuantizeLinear QLinearAdd QLinearAveragePool QLinearConcat"},
    {Trait::quantization, "QLinearGlobalAveragePool QLinearLeakyRelu QLinearMul QLinearReduceMean"},
    {Trait::quantization, "QLinearSigmoid QLinearSoftmax QLinearWhere"},

    {Trait::random, "BiasDropout BitmaskBiasDropout BitmaskDropout Sampling"},
};
// clang-format on

using TraitIndex = std::unordered_map<std::string_view, Trait>;

TraitIndex index_rows(std::span<const TraitRow> rows) {
  TraitIndex index;
  for (auto [traits, names] : rows) {
    while (!names.empty()) {
      const std::string_view name = names.substr(0, names.find(' '));
      index[name] = index[name] | traits;
      names.remove_prefix(std::min(names.size(), name.size() + 1));
    }
  }
  return index;
}

const TraitIndex& trait_index(std::string_view domain) {
  static const TraitIndex standard = index_rows(standard_rows);
  static const TraitIndex runtime = index_rows(runtime_rows);
  static const TraitIndex empty;
  return is_standard_domain(domain) ? standard : domain == runtime_domain ? runtime : empty;
}

Trait listed_traits(std::string_view domain, std::string_view op_type) {
  const TraitIndex& index = trait_index(domain);
  const auto found = index.find(op_type);
  return found == index.end() ? Trait::none : found->second;
}

bool share_a_trait(Trait left, Trait right) {
  return (static_cast<uint32_t>(left) & static_cast<uint32_t>(right)) != 0;
}

}  // namespace

bool has_trait(const Node& node, Trait traits) {
  return share_a_trait(listed_traits(node.domain, node.op_type), traits);
}

bool name_suggests(const Node& node, Trait traits) {
  const std::string& name = node.op_type;
  Trait likely = listed_traits("", name) | listed_traits(runtime_domain, name);
  if (name.ends_with("Normalization")) likely = likely | Trait::normalization;
  if (name.starts_with("QLinear") || name.ends_with("uantizeLinear") || name.ends_with("Integer"))
    likely = likely | Trait::quantization;
  return share_a_trait(likely, traits);
}

std::vector<std::string_view> operators_with(Trait traits, std::string_view domain) {
  std::vector<std::string_view> names;
  for (const auto& [name, listed] : trait_index(domain)) {
    if (share_a_trait(listed, traits)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace tare
