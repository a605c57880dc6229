#include <algorithm>

#include "app/library/bridge.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/lazy_tensors.h"

namespace tare::api {
namespace {

PayloadPtr copied(std::span<const std::byte> bytes) {
  return memory_payload({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

TensorPtr core_tensor(const Tensor& tensor) {
  const auto type = static_cast<ElementType>(tensor.element_type);
  const std::optional<uint64_t> count = element_count(tensor.dims);
  if (bit_width(type) == 0 || !count || packed_bytes(type, *count) != tensor.bytes.size()) {
    fail<Error>("{} bytes are no tensor of {} {}", tensor.bytes.size(), type_name(type),
                format_dims(tensor.dims));
  }
  return make_tensor(type, tensor.dims, copied(tensor.bytes));
}

tare::Attribute core_attribute(const std::string& name, const Attribute& value) {
  if (const auto* one = std::get_if<int64_t>(&value)) return integer_attribute(name, *one);
  if (const auto* one = std::get_if<float>(&value)) return real_attribute(name, *one);
  if (const auto* one = std::get_if<std::string>(&value)) return string_attribute(name, *one);
  if (const auto* list = std::get_if<std::vector<int64_t>>(&value))
    return integers_attribute(name, *list);
  if (const auto* list = std::get_if<std::vector<float>>(&value))
    return {.name = name, .kind = AttributeKind::reals, .reals = *list};
  return {.name = name,
          .kind = AttributeKind::strings,
          .strings = std::get<std::vector<std::string>>(value)};
}

}  // namespace

struct Editor::State {
  Rewriter rewriter;
};

void Bridge::run(const Pass& pass, const PassContext& context) {
  Editor::State state{Rewriter(context)};
  // Asking for the facts has the runner check that the result passes inference as well.
  state.rewriter.facts();
  Editor editor(state);
  pass.run(editor);
}

Model Editor::model() const {
  // It owns nothing: the run does.
  return Bridge::wrap(Snapshot(Snapshot(), &state_.rewriter.model));
}

bool Editor::bypass(NodeId node, ValueId value, const std::string& reason) {
  const tare::Model& now = state_.rewriter.model;
  const tare::NodeId id = checked(now, node);
  const tare::Node& found = now.node(id);
  if (!found.output(0) || std::ranges::count(found.inputs, checked(now, value)) == 0)
    fail<Error>("{} can be bypassed only by one of its inputs", node_label(now, id));
  if (is_weight(now, checked(now, value)) && !state_.rewriter.may_reveal(id)) return false;
  return state_.rewriter.bypass(id, checked(now, value), reason);
}

bool Editor::replace(const std::vector<NodeId>& nodes, const NewNode& replacement,
                     const std::string& reason) {
  const tare::Model& now = state_.rewriter.model;
  std::vector<tare::NodeId> old;
  for (const NodeId node : nodes) {
    const tare::NodeId id = checked(now, node);
    if (std::ranges::count(old, id) == 0) old.push_back(id);
    if (now.node(id).graph != now.node(old[0]).graph)
      fail<Error>("{} is in another graph than {}", node_label(now, id), node_label(now, old[0]));
  }
  if (old.empty() || !now.node(old[0]).output(0)) fail<Error>("there is no output to replace");
  Rewrite rewrite(state_.rewriter, old[0], reason);
  tare::Node made{.op_type = replacement.op_type, .outputs = {now.node(old[0]).output(0)}};
  for (const auto& input : replacement.inputs) {
    const auto* value = std::get_if<ValueId>(&input);
    made.inputs.push_back(value ? checked(now, *value)
                                : rewrite.constant(core_tensor(std::get<Tensor>(input))));
  }
  for (const auto& [name, value] : replacement.attributes)
    made.attributes.push_back(core_attribute(name, value));
  rewrite.remove(old);
  rewrite.add(std::move(made));
  return rewrite.commit();
}

bool Editor::set_constant(ValueId constant, std::span<const std::byte> bytes,
                          const std::string& reason) {
  const Rewriter& rewriter = state_.rewriter;
  const tare::ValueId id = checked(rewriter.model, constant);
  const TensorPtr old = constant_tensor(rewriter.model, id);
  if (!old || bit_width(old->type) == 0 || old->bytes() != bytes.size())
    fail<Error>("{} is no constant of {} bytes", rewriter.model.value(id).name, bytes.size());
  if (!rewriter.context.may_touch(id)) return false;
  rewriter.editor.set_tensor(id, with_data(*old, copied(bytes)));
  rewriter.editor.record(Change::Action::changed, id, reason);
  return true;
}

void Editor::skip(NodeId node, const std::string& reason) {
  state_.rewriter.editor.skip(checked(state_.rewriter.model, node), reason);
}

}  // namespace tare::api
