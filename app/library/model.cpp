#include <algorithm>

#include "app/library/bridge.h"
#include "core/io/read/reader.h"
#include "core/ir/queries.h"

namespace tare::api {
namespace {

template <typename Id, typename CoreId>
std::vector<Id> public_ids(const std::vector<CoreId>& ids) {
  std::vector<Id> result(ids.size());
  std::ranges::transform(ids, result.begin(), [](CoreId id) { return Id{id.index}; });
  return result;
}

std::vector<std::optional<ValueId>> positions(const std::vector<tare::ValueId>& ids) {
  std::vector<std::optional<ValueId>> result(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i]) result[i] = ValueId{ids[i].index};
  }
  return result;
}

std::optional<Attribute> public_attribute(const tare::Attribute& attribute) {
  const auto single = []<typename T>(const std::vector<T>& items) {
    return items.empty() ? T{} : items[0];
  };
  switch (attribute.is_reference() ? AttributeKind::undefined : attribute.kind) {
    case AttributeKind::integer:
      return single(attribute.integers);
    case AttributeKind::real:
      return single(attribute.reals);
    case AttributeKind::string:
      return single(attribute.strings);
    case AttributeKind::integers:
      return attribute.integers;
    case AttributeKind::reals:
      return attribute.reals;
    case AttributeKind::strings:
      return attribute.strings;
    default:
      return std::nullopt;
  }
}

}  // namespace

tare::NodeId checked(const tare::Model& model, NodeId id) {
  const tare::NodeId node{static_cast<uint32_t>(id)};
  if (!model.contains(node)) fail<Error>("the model has no node {}", node.index);
  return node;
}

tare::ValueId checked(const tare::Model& model, ValueId id) {
  const tare::ValueId value{static_cast<uint32_t>(id)};
  if (!model.contains(value)) fail<Error>("the model has no value {}", value.index);
  return value;
}

Model Model::open(const std::filesystem::path& path) {
  Progress progress;
  return Bridge::wrap(guarded([&] { return read_model(path, progress); }));
}

std::vector<NodeId> Model::nodes() const {
  std::vector<tare::NodeId> all;
  for (const GraphId graph : state_->snapshot->graphs())
    std::ranges::copy(state_->snapshot->nodes(graph), std::back_inserter(all));
  return public_ids<NodeId>(all);
}

std::vector<ValueId> Model::weights() const {
  return public_ids<ValueId>(tare::weights(*state_->snapshot));
}

bool Model::contains(NodeId id) const {
  return state_->snapshot->contains(tare::NodeId{static_cast<uint32_t>(id)});
}

Node Model::node(NodeId id) const {
  const tare::Node& node = state_->snapshot->node(checked(*state_->snapshot, id));
  Node result{node.name, node.is_standard() ? "" : node.domain, node.op_type,
              positions(node.inputs), positions(node.outputs)};
  for (const tare::Attribute& attribute : node.attributes) {
    if (auto listed = public_attribute(attribute)) {
      result.attributes[attribute.name] = std::move(*listed);
    } else {
      result.has_other_attributes = true;
    }
  }
  return result;
}

Value Model::value(ValueId id) const {
  const tare::Model& model = *state_->snapshot;
  const tare::ValueId own = checked(model, id);
  const tare::Value& value = model.value(own);
  Value result{.name = value.name,
               .readers = public_ids<NodeId>(readers(model, own)),
               .is_output = value.is_output()};
  if (value.producer) result.producer = NodeId{value.producer.index};
  if (const TensorPtr tensor = constant_tensor(model, own))
    result.constant = {static_cast<int32_t>(tensor->type), tensor->dims, tensor->bytes()};
  return result;
}

void Model::read(ValueId constant, uint64_t offset, std::span<std::byte> out) const {
  const tare::ValueId id = checked(*state_->snapshot, constant);
  const TensorPtr tensor = constant_tensor(*state_->snapshot, id);
  if (!tensor || offset > tensor->bytes() || out.size() > tensor->bytes() - offset) {
    fail<Error>("{} is no constant with {} bytes from {} on", state_->snapshot->value(id).name,
                out.size(), offset);
  }
  guarded([&] { tensor->data->read(offset, out); });
}

}  // namespace tare::api
