// Before: s = MatMul(q, Transpose(k)); p = Softmax(s * scale + mask); y = MatMul(p, v), among the
//         nodes that split and join heads
// After:  y = Attention(q, k, v, mask), or MultiHeadAttention before opset 23
#include <algorithm>
#include <array>

#include "core/ir/queries.h"
#include "core/passes/attention/fusion.h"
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
constexpr std::array<PassOption, 1> attention_options{batch_trust};

/// Throws the first spine's Refusal if none is a block.
attention::Block find_attention_block(attention::Scene& scene, NodeId softmax) {
  std::optional<std::string> reason;
  for (const attention::Spine& spine : attention::find_spines(scene, softmax)) {
    try {
      return attention::read_block(scene, softmax, spine);
    } catch (const attention::Refusal& refusal) {
      if (!reason) reason = refusal.what();
    }
  }
  throw attention::Refusal(*reason);
}

void fuse_attention_block(attention::Scene& scene, attention::Fuser& fuser, NodeId softmax) {
  const PassContext& context = scene.context;
  attention::Block block;
  attention::Plan plan;
  try {
    block = find_attention_block(scene, softmax);
    plan = attention::make_plan(scene, block);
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
  if (softmaxes.empty()) return;

  Rewriter rewriter(context);
  // Asking for them has the runner check that the result passes inference as well.
  rewriter.facts();
  // Formulas are added to the facts, so these are not the ones that passes share.
  Facts facts = infer_attention_facts(
      context.model, context.options[batch_trust] == BatchTrust::declared, context.progress);
  attention::Scene scene(context, facts);
  attention::Fuser fuser(scene, rewriter);
  for (const NodeId softmax : softmaxes) {
    context.progress.check();
    if (context.model.contains(softmax)) fuse_attention_block(scene, fuser, softmax);
  }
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
