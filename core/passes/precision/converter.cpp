#include "core/passes/precision/converter.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/ir/operator_traits.h"
#include "core/onnx/schemas.h"
#include "core/rewrite/rewrite.h"

namespace tare {

Converter::Converter(const PassContext& pass_context)
    : context(pass_context),
      model(pass_context.model),
      editor(pass_context.editor),
      rewriter(pass_context),
      functions_(pass_context.model) {
  const KeepList list{.globs = context.options.names_of(PassOption::Kind::names),
                      .operators = context.options.names_of(PassOption::Kind::operators)};
  if (list.empty()) return;
  kept_ = Kept(model, list);
  const KeepList missing = unmatched(list, model);
  for (const std::string& glob : missing.globs)
    editor.note(fmt::format("\"{}\" is to be kept, but matches no weight or node.", glob));
  for (const std::string& op : missing.operators)
    editor.note(fmt::format("The operator \"{}\" is to be kept, but the model has none.", op));
}

std::vector<StoredWeight> Converter::large_weights() const {
  std::vector<StoredWeight> found;
  for (const ValueId weight : weights(model)) {
    TensorPtr tensor = stored_tensor(model, weight);
    if (tensor && !tensor->opaque && tensor->bytes() > small_tensor_bytes)
      found.push_back({weight, std::move(tensor)});
  }
  return found;
}

bool Converter::is_kept(NodeId node) const {
  return context.keeps(node) || kept_.has(node);
}

bool Converter::kept(ValueId weight) const {
  if (context.kept(weight)) return true;
  if (kept_.has(weight)) {
    editor.skip(weight, "kept on request");
    return true;
  }
  return any_reader(model, weight, [&](Use use) {
    if (!is_kept(use.node)) return false;
    editor.skip(weight, context.keep_reason(use.node, kept_reader_reason));
    return true;
  });
}

bool Converter::may_compute(ValueId weight, bool (*accepts)(const Node&, size_t input)) const {
  if (kept(weight) || !context.may_touch(weight)) return false;
  for (const Use& use : model.value(weight).uses) {
    const Node& reader = model.node(use.node);
    if (accepts != nullptr && accepts(reader, use.input)) continue;
    const bool is_custom = !reader.is_standard() && !functions_.callee(reader);
    // Runtimes choose their integer kernels by the stored inputs of quantization operators.
    if (!is_custom && !name_suggests(reader, Trait::quantization)) continue;
    editor.skip(weight, is_custom ? custom_reader_reason : "it belongs to a quantized operator");
    return false;
  }
  return true;
}

bool Converter::can_cast(ValueId weight, ElementType from) const {
  // Before opset 6, Cast names its type in a string.
  const GraphId graph = model.value(weight).graph;
  if (opset_version(model, graph).value_or(0) >= 6 &&
      operator_accepts(model, graph, "Cast", 0, from) &&
      (can_hold_initializers(model, graph) || opset_version(model, graph) >= 9 ||
       from == ElementType::float16 || from == ElementType::float32)) {
    return true;
  }
  editor.skip(weight, fmt::format("this opset cannot cast it from {}", type_name(from)));
  return false;
}

void Converter::record(const StoredWeight& weight, std::string reason, uint64_t bytes,
                       LossPtr loss) const {
  Change change = change_of(weight);
  change.reason = std::move(reason);
  change.saved_bytes = static_cast<int64_t>(weight.tensor->stored_bytes() - bytes);
  change.loss = std::move(loss);
  editor.record(std::move(change));
}

Change Converter::change_of(const StoredWeight& weight) const {
  const Value& value = model.value(weight.value);
  return {.subject = Change::Subject::weight,
          .node = value.producer,
          .value = weight.value,
          .graph = value.graph,
          .name = value.name,
          .bytes = weight.tensor->bytes()};
}

ValueId Converter::zeros(Rewrite& rewrite, ValueId weight, int64_t count) {
  ValueId& shared = zeros_[{model.value(weight).graph, count}];
  if (!model.contains(shared))
    shared = rewrite.constant(make_tensor(ElementType::int8, {count}, std::vector<int8_t>(count)),
                              fmt::format("zeros_{}", count));
  return shared;
}

ValueId Converter::add_beside(Rewrite& rewrite, const StoredWeight& weight, std::string_view suffix,
                              TensorPtr tensor) const {
  return rewrite.constant(std::move(tensor),
                          fmt::format("{}_{}", model.value(weight.value).name, suffix));
}

bool Converter::store_behind_cast(const StoredWeight& weight, TensorPtr narrow, std::string reason,
                                  LossPtr loss) {
  Rewrite rewrite(rewriter, weight.value, "");
  record(weight, std::move(reason), narrow->bytes(), std::move(loss));
  const ValueId stored = add_beside(rewrite, weight, type_name(narrow->type), narrow);
  rewrite.replace(weight.value, rewrite.cast(stored, narrow->type, weight.tensor->type));
  return rewrite.commit(Growth::none);
}

bool any_reader(const Model& model, ValueId value, const std::function<bool(Use)>& test) {
  std::vector<ValueId> pending{value};
  while (!pending.empty()) {
    const Value& next = model.value(pending.back());
    pending.pop_back();
    for (const Use& use : next.uses) {
      if (test(use)) return true;
      const Node& node = model.node(use.node);
      if (use.input != 0 || !has_trait(node, Trait::layout | Trait::cast)) continue;
      for (const ValueId output : node.outputs) {
        if (output) pending.push_back(output);
      }
    }
  }
  return false;
}

void finish_reader(Rewrite& rewrite, const Node& reader, Node last) {
  ValueId result = rewrite.add(std::move(last))[0];
  if (reader.is("Gemm") && reader.input(2)) result = rewrite.add("Add", {result, reader.input(2)});
  rewrite.replace(reader.output(0), result);
}

}  // namespace tare
