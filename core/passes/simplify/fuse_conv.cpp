// Before: p = Pad(x); c = Conv(p, w); n = BatchNormalization(c, ...); y = Add(n, bias)
// After:  y = Conv(x, w', b'), where w' is computed from w while saving

#include <algorithm>
#include <cmath>

#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

using Channels = std::vector<double>;

/// What a node does to each channel: y = x * scale + shift. No scale stands for ones.
struct Affine {
  Channels scale;
  Channels shift;
};

/// Tells which output channel an element of a convolution's weight belongs to.
struct ChannelLayout {
  uint64_t channels = 0;
  uint64_t run = 0;
  /// ConvTranspose's weight is [inputs, channels / groups, ...].
  uint64_t per_group = 0;
  uint64_t group_elements = 0;

  uint64_t channel_of(uint64_t index) const {
    return index / group_elements * per_group + index / run % per_group;
  }
};

std::optional<ChannelLayout> layout_of(const NodeView& conv, const Tensor& weight) {
  const int64_t groups = conv.node.is("Conv") ? 1 : conv.integer("group", 1);
  if (weight.dims.size() < 3 || weight.count() == 0 || groups < 1 || weight.dims[0] % groups != 0)
    return std::nullopt;
  const auto per_group = static_cast<uint64_t>(weight.dims[conv.node.is("Conv") ? 0 : 1]);
  const uint64_t run = weight.count() / weight.dims[0] / (conv.node.is("Conv") ? 1 : per_group);
  return ChannelLayout{per_group * groups, run, per_group, weight.count() / groups};
}

class ConvFuser {
 public:
  ConvFuser(Rewriter& rewriter, NodeId conv)
      : rewriter_(rewriter), model_(rewriter.model), id_(conv), conv_(rewriter.view(conv)) {}

  void absorb_follower(NodeId follower) {
    const NodeView next = rewriter_.view(follower);
    const TensorPtr weight = constant_tensor(model_, conv_.node.input(1));
    const auto layout = weight ? layout_of(conv_, *weight) : std::nullopt;
    if (!layout) return;
    const bool normalizes = next.node.is("BatchNormalization");
    if (normalizes && is_training(next))
      return rewriter_.editor.skip(follower, "it is in training mode");
    const auto affine = normalizes ? normalization(next, layout->channels)
                                   : arithmetic(next, layout->channels, weight->dims.size());
    auto bias = conv_.node.input(2) ? vector_of(conv_.node.input(2), layout->channels)
                                    : Channels(layout->channels);
    if (!affine || !bias) return;
    if (const char* obstacle = weight_obstacle(*weight, *affine))
      return rewriter_.editor.skip(follower, obstacle);
    for (const ValueId parameter : {conv_.node.input(1), conv_.node.input(2)}) {
      if (parameter && !rewriter_.context.may_touch(parameter)) return;
    }

    Rewrite rewrite(rewriter_, follower,
                    next.node.op_type + " is fused into " + conv_.node.op_type);
    // The new weight and bias take the names of the old ones, which go.
    const auto name_of = [&](size_t input) {
      const ValueId old = conv_.node.input(input);
      return old && rewriter_.has_one_reader(old) ? model_.value(old).name : "";
    };
    std::vector inputs{conv_.node.input(0), conv_.node.input(1)};
    if (!affine->scale.empty())
      inputs[1] = rewrite.constant(scaled(weight, affine->scale, *layout), name_of(1));
    for (size_t c = 0; c < bias->size(); ++c)
      (*bias)[c] = (*bias)[c] * (affine->scale.empty() ? 1 : affine->scale[c]) + affine->shift[c];
    if (conv_.node.input(2) || !next.node.is("Mul")) {
      const auto fill = [values = *bias](uint64_t first, std::span<double> out) {
        std::copy_n(&values[first], out.size(), out.begin());
      };
      inputs.push_back(
          rewrite.constant(computed(weight->type, {std::ssize(*bias)}, fill), name_of(2)));
    }
    rewrite.name_after(id_);
    rewrite.remove(id_);
    rewrite.replace(next.node.output(0),
                    rewrite.add(conv_.node.op_type, inputs, conv_.node.attributes));
    rewrite.commit();
  }

  void absorb_pad(NodeId pad_id) {
    const NodeView pad = rewriter_.view(pad_id);
    const auto given = pad.operand("pads", 1, 11);
    const auto extra = given ? numbers_of(*given) : std::nullopt;
    if (!extra || extra->size() < 6 || !pads_with_zeros(pad) ||
        conv_.text("auto_pad", "NOTSET") != "NOTSET")
      return;
    const size_t rank = extra->size() / 2;
    const Attribute* own = conv_.node.attribute("pads");
    const Attribute* strides = conv_.node.attribute("strides");
    std::vector<int64_t> pads = own ? own->integers : std::vector<int64_t>(2 * rank - 4);
    if (pads.size() != 2 * rank - 4 || (strides && strides->integers.size() != rank - 2) ||
        conv_.node.attribute("output_shape"))
      return;
    for (size_t i = 0; i < extra->size(); ++i) {
      const size_t axis = i % rank;
      const int64_t amount = (*extra)[i];
      if (amount < 0 || amount > INT32_MAX || (axis < 2 && amount != 0)) return;
      if (axis < 2) continue;
      // ConvTranspose's pads cut its output, which a padded input makes longer.
      pads[i / rank * (rank - 2) + axis - 2] +=
          conv_.node.is("Conv") ? amount : -amount * (strides ? strides->integers[axis - 2] : 1);
    }
    if (std::ranges::min(pads) < 0)
      return rewriter_.editor.skip(pad_id, "ConvTranspose cannot make its output that much longer");

    Node fused = conv_.node;
    fused.inputs[0] = pad.node.input(0);
    std::erase_if(fused.attributes,
                  [](const Attribute& attribute) { return attribute.name == "pads"; });
    fused.attributes.push_back(integers_attribute("pads", pads));
    Rewrite rewrite(rewriter_, id_, "Pad is fused into " + conv_.node.op_type);
    rewrite.remove(pad_id);
    rewrite.add(std::move(fused));
    rewrite.commit();
  }

 private:
  bool pads_with_zeros(const NodeView& pad) const {
    if (pad.text("mode", "constant") != "constant" || pad.node.input(3)) return false;
    return pad.node.input(2) ? rewriter_.uniform_value(pad.node.input(2)) == 0.0
                             : pad.real("value", 0) == 0;
  }

  static bool is_training(const NodeView& norm) {
    return norm.integer("training_mode", 0) != 0 || norm.node.outputs.size() > 1 ||
           (norm.opset < 7 && norm.integer("is_test", 0) == 0);
  }

  std::optional<Channels> vector_of(ValueId value, uint64_t channels) const {
    const TensorPtr tensor = constant_tensor(model_, value);
    if (!tensor || !is_numeric(*tensor) || tensor->dims != Dims{static_cast<int64_t>(channels)})
      return std::nullopt;
    return read_numbers(*tensor);
  }

  std::optional<Affine> normalization(const NodeView& norm, uint64_t channels) const {
    const auto part = [&](size_t input) { return vector_of(norm.node.input(input), channels); };
    auto scale = part(1);
    auto shift = part(2);
    const auto mean = part(3);
    const auto variance = part(4);
    if (!scale || !shift || !mean || !variance || norm.node.input(0) != conv_.node.output(0))
      return std::nullopt;
    for (size_t c = 0; c < channels; ++c) {
      (*scale)[c] /= std::sqrt((*variance)[c] + norm.real("epsilon", 1e-5F));
      (*shift)[c] -= (*mean)[c] * (*scale)[c];
    }
    return Affine{std::move(*scale), std::move(*shift)};
  }

  /// An Add or a Mul whose constant varies along the channels only.
  std::optional<Affine> arithmetic(const NodeView& next, uint64_t channels, size_t rank) const {
    const TensorPtr operand = constant_tensor(
        model_, next.node.input(next.node.input(0) == conv_.node.output(0) ? 1 : 0));
    if (next.opset < 7 || !operand || !is_numeric(*operand) || operand->dims.size() > rank)
      return std::nullopt;
    const Dims& dims = operand->dims;
    const bool per_channel = dims.size() + 1 >= rank &&
                             std::cmp_equal(dims[dims.size() + 1 - rank], channels) &&
                             operand->count() == channels;
    if (!per_channel && operand->count() != 1) return std::nullopt;
    Channels values = read_numbers(*operand);
    values.resize(channels, values[0]);
    return next.node.is("Add") ? Affine{{}, std::move(values)}
                               : Affine{std::move(values), Channels(channels)};
  }

  const char* weight_obstacle(const Tensor& weight, const Affine& affine) const {
    if (weight.type != ElementType::float32 && weight.type != ElementType::float64)
      return "a weight of lower precision would lose accuracy";
    if (!affine.scale.empty() && !rewriter_.has_one_reader(conv_.node.input(1)))
      return "the weight has another reader";
    const auto is_finite = [](double value) { return std::isfinite(value); };
    return std::ranges::all_of(affine.scale, is_finite) &&
                   std::ranges::all_of(affine.shift, is_finite)
               ? nullptr
               : "its numbers are not all finite";
  }

  static TensorPtr scaled(const TensorPtr& weight, const Channels& scale,
                          const ChannelLayout& layout) {
    return computed(
        weight->type, weight->dims, [weight, scale, layout](uint64_t first, std::span<double> out) {
          read_numbers(*weight, first, out);
          while (!out.empty()) {
            const std::span run =
                out.first(std::min<uint64_t>(out.size(), layout.run - first % layout.run));
            const double factor = scale[layout.channel_of(first)];
            for (double& value : run) value *= factor;
            first += run.size();
            out = out.subspan(run.size());
          }
        });
  }

  Rewriter& rewriter_;
  const Model& model_;
  NodeId id_;
  NodeView conv_;
};

void run_fuse_conv(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const Node& node = view.node;
    if (node.is("Conv") || node.is("ConvTranspose")) {
      const NodeId pad = rewriter.producer(node.input(0), node.graph, {"Pad"});
      if (pad) ConvFuser(rewriter, id).absorb_pad(pad);
    } else if (node.is("BatchNormalization") || node.is("Add") || node.is("Mul")) {
      for (const ValueId input : {node.input(0), node.input(1)}) {
        const NodeId conv = context.model.contains(id)
                                ? rewriter.producer(input, node.graph, {"Conv", "ConvTranspose"})
                                : NodeId{};
        if (conv) ConvFuser(rewriter, conv).absorb_follower(id);
      }
    }
  });
}

}  // namespace

extern const Pass fuse_conv_pass{
    .name = "fuse-conv",
    .summary = "Fuse BatchNormalization, bias, scale and Pad into Conv and ConvTranspose",
    .fidelity = Fidelity::rounding,
    .run = run_fuse_conv,
    .finding = {"unfused-convolutions", "Unfused convolutions",
                "Normalization, bias and padding stand beside the convolution as they did in "
                "training, and its weights can absorb them."},
};

}  // namespace tare
