// Before: c = Constant(); y = Add(x, c)
// After:  y = Add(x, c), with c as an initializer

#include "core/base/varint.h"
#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// A list of small integers would grow as raw data, so it stays a list.
TensorPtr as_compact_as(const Attribute& attribute, const TensorPtr& tensor) {
  if (attribute.integers.size() < 2) return tensor;
  std::string list;
  for (const int64_t value : attribute.integers) append_varint(list, value);
  Tensor typed = *tensor;
  typed.storage = Tensor::Storage::typed;
  typed.typed_data = memory_payload(std::move(list));
  return std::make_shared<const Tensor>(std::move(typed));
}

void run_constants(const PassContext& context) {
  const Model& model = context.model;
  Rewriter rewriter(context);
  for (const NodeId id : editable_nodes(model)) {
    const ValueId output = model.node(id).output(0);
    const TensorPtr tensor =
        model.node(id).is("Constant") ? constant_tensor(model, output) : nullptr;
    if (!tensor || !can_hold_initializers(model, model.node(id).graph) || !context.may_touch(id))
      continue;

    if (model.value(output).is_output()) {
      context.editor.skip(id, "it produces an output");
    } else {
      Rewrite rewrite(rewriter, id, "");
      context.editor.record({.subject = Change::Subject::weight,
                             .node = id,
                             .value = output,
                             .graph = model.node(id).graph,
                             .name = model.value(output).name,
                             .reason = "now an initializer",
                             .bytes = tensor->bytes()});
      rewrite.replace(output, as_compact_as(model.node(id).attributes[0], tensor));
      rewrite.commit(Growth::any);
    }
  }
}

}  // namespace

extern const Pass constants_pass{
    .name = "constants",
    .summary = "Turn Constant nodes into initializers",
    .run = run_constants,
    .finding = {"constant-nodes", "Constant nodes",
                "The exporter wrapped each small constant in a node of its own, which takes more "
                "room than the constant."},
    .keeps_structure = true,
};

}  // namespace tare
