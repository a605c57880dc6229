// Before: p = Pad(x); c = Conv(p, w); n = BatchNormalization(c, ...); y = Add(n, bias)
// After:  y = Conv(x, w', b'), where w' is computed from w while saving

#include <algorithm>

#include "core/passes/simplify/layers.h"
#include "core/passes/simplify/padding.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

void absorb_pad(Rewriter& rewriter, NodeId id, const NodeView& conv, NodeId pad) {
  const auto extra = spatial_padding(rewriter, rewriter.view(pad));
  auto pads = extra ? explicit_pads(conv, extra->amounts.size()) : std::nullopt;
  const Attribute* strides = conv.node.attribute("strides");
  if (!pads || extra->value != 0 || (strides && 2 * strides->integers.size() != pads->size()) ||
      conv.node.attribute("output_shape"))
    return;
  for (size_t i = 0; i < pads->size(); ++i) {
    const int64_t stride = strides ? strides->integers[i % strides->integers.size()] : 1;
    // ConvTranspose's pads cut its output, which a padded input makes longer.
    (*pads)[i] += conv.node.is("Conv") ? extra->amounts[i] : -extra->amounts[i] * stride;
  }
  if (std::ranges::min(*pads) < 0)
    return rewriter.editor.skip(pad, "ConvTranspose cannot make its output that much longer");

  Node fused = conv.node;
  fused.inputs[0] = rewriter.model.node(pad).input(0);
  std::erase_if(fused.attributes,
                [](const Attribute& attribute) { return attribute.name == "pads"; });
  fused.attributes.push_back(integers_attribute("pads", *pads));
  Rewrite rewrite(rewriter, id, "Pad is fused into " + conv.node.op_type);
  rewrite.remove(pad);
  rewrite.add(std::move(fused));
  rewrite.commit();
}

void run_fuse_conv(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const Node& node = view.node;
    if (node.is("Conv") || node.is("ConvTranspose")) {
      const NodeId pad = rewriter.producer(node.input(0), node.graph, {"Pad"});
      if (pad) absorb_pad(rewriter, id, view, pad);
    } else if (node.is("BatchNormalization") || node.is("Add") || node.is("Mul")) {
      for (const ValueId input : {node.input(0), node.input(1)}) {
        const NodeId conv = rewriter.producer(input, node.graph, {"Conv", "ConvTranspose"});
        if (conv && is_plain_convolution_pair(context.model, context.model.node(conv), node) &&
            absorb_follower(rewriter, conv, id))
          return;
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
