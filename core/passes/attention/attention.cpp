// Before: s = MatMul(q, Transpose(k)); p = Softmax(s * scale + mask); y = MatMul(p, v), among the
//         nodes that split and join heads
// After:  y = Attention(q, k, v, mask), or MultiHeadAttention before opset 23
//
// Every exporter spells attention differently, so no fixed pattern is matched. The search starts at
// each Softmax and works outwards:
//
//     queries       keys         values
//        |           |             |
//     Reshape     Reshape       Reshape       -+  a ViewChain for each operand: the nodes that
//     Transpose   Transpose     Transpose      |  split heads, and perhaps scale or repeat them.
//        |        Concat(past)  Concat(past)  -+  Each value on it is a View, with a Layout.
//        +-----+-----+             |
//           MatMul                 |          -+  the ScorePath, from the score Product to the
//           Mul(scale)             |           |  value Product. What it computes is the Block.
//   mask -- Add or Where           |           |  Each masking step is a MaskTerm, and the
//           Softmax                |           |  mask's elements may have a Formula.
//              +---------+---------+           |
//                     MatMul                  -+
//                        |
//                    Transpose                -+  the ViewChain of the result, which joins the
//                    Reshape                  -+  heads again
//
// 1. score_path.h finds the nodes between the two products, by their operators alone.
// 2. block.h works out what they compute: heads, scale and mask terms.
// 3. plan.h chooses the fused operator, and how much of each ViewChain it absorbs.
// 4. fusion.h makes the one Rewrite, with a NodeBuilder for the small nodes around the operator.
//
// Steps 1 to 3 only read, through GraphInfo, and throw a Refusal that says why a block stays.
// Rotary embeddings are fused on their own, by rotary.h.

#include <algorithm>
#include <array>

#include "core/ir/queries.h"
#include "core/passes/attention/fusion.h"
#include "core/passes/attention/rotary.h"
#include "core/rewrite/rewrite.h"
#include "core/shapes/attention_facts.h"

namespace tare {
namespace {

enum class BatchTrust : uint8_t { declared, broadcast };

constexpr Option<BatchTrust> batch_trust{
    {.name = "batch",
     .summary = "declared: inputs whose first dimensions have one name are fed with one size. "
                "broadcast: one of them may be 1, which costs copies at run time",
     .default_value = "declared",
     .choices = "declared,broadcast"}};

enum class Rotations : uint8_t { fuse, keep };

constexpr Option<Rotations> rotations{
    {.name = "rotary",
     .summary = "fuse: each rotary embedding becomes one operator too. keep: they stay spelled out",
     .default_value = "fuse",
     .choices = "fuse,keep"}};
constexpr std::array<PassOption, 2> attention_options{batch_trust, rotations};

/// Throws the first path's Refusal if none is a block.
attention::Block find_attention_block(attention::GraphInfo& info, NodeId softmax) {
  std::optional<std::string> reason;
  for (const attention::ScorePath& path : attention::find_score_paths(info, softmax)) {
    try {
      return attention::read_block(info, softmax, path);
    } catch (const attention::Refusal& refusal) {
      if (!reason) reason = refusal.what();
    }
  }
  throw attention::Refusal(*reason);
}

void fuse_attention_block(attention::GraphInfo& info, attention::Fuser& fuser, NodeId softmax) {
  const PassContext& context = info.context;
  attention::Block block;
  attention::Plan plan;
  try {
    block = find_attention_block(info, softmax);
    plan = attention::make_plan(info, block);
  } catch (const attention::Refusal& refusal) {
    return context.editor.skip(softmax, refusal.what());
  }
  if (!std::ranges::all_of(block.nodes, [&](NodeId node) { return context.may_touch(node); }))
    return;

  if (fuser.fuse(block, plan) && !plan.is_standard) {
    context.editor.note(
        "The model now needs ONNX Runtime, since MultiHeadAttention is its own operator. "
        "From opset 23, attention is fused within standard ONNX.");
  }
}

void run_attention(const PassContext& context) {
  std::vector<NodeId> softmaxes = editable_nodes(context.model);
  std::erase_if(softmaxes, [&](NodeId id) {
    const Node& node = context.model.node(id);
    return !node.is("Softmax") || !node.output(0);
  });
  const bool rotates =
      context.options[rotations] == Rotations::fuse && attention::may_have_rotations(context.model);
  if (softmaxes.empty() && !rotates) return;

  Rewriter rewriter(context);
  // Asking for them has the runner check that the result passes inference as well.
  rewriter.facts();
  // Formulas are added to the facts, so these are not the ones that passes share.
  Facts facts = infer_attention_facts(
      context.model, context.options[batch_trust] == BatchTrust::declared, context.progress);
  attention::GraphInfo info(context, facts);
  attention::Fuser fuser(info, rewriter);
  for (const NodeId softmax : softmaxes) {
    context.progress.check();
    if (context.model.contains(softmax)) fuse_attention_block(info, fuser, softmax);
  }
  // Fused blocks have simpler sizes, so on the next run more rotations can share their tables.
  if (rotates && !context.editor.has_edits()) attention::fuse_rotations(rewriter, facts);
}

}  // namespace

extern const Pass attention_pass{
    .name = "attention",
    .summary = "Fuse each attention block into one operator",
    .fidelity = Fidelity::rounding,
    .run = run_attention,
    .options = attention_options,
    .may_grow = true,
};

}  // namespace tare
