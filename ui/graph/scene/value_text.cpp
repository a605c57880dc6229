#include "ui/graph/scene/value_text.h"

#include <QStringList>
#include <cstring>

#include "core/ir/queries.h"
#include "core/onnx/schemas.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

constexpr uint64_t most_listed_elements = 5;

template <typename T>
QStringList element_list(const std::string& bytes) {
  QStringList elements;
  for (size_t at = 0; at + sizeof(T) <= bytes.size(); at += sizeof(T)) {
    T element;
    std::memcpy(&element, bytes.data() + at, sizeof(T));
    if constexpr (std::is_floating_point_v<T>) {
      elements << QString::number(element, 'g', 4);
    } else if (element == INT64_MAX || element == INT64_MIN) {
      elements << (element > 0 ? "max" : "min");
    } else {
      elements << QString::number(element);
    }
  }
  return elements;
}

QStringList small_elements(const Tensor& tensor) {
  if (tensor.opaque || tensor.dims.size() > 1 || tensor.count() > most_listed_elements) return {};
  const std::string* bytes = tensor.data->in_memory();
  if (!bytes) return {};
  switch (tensor.type) {
    case ElementType::float32:
      return element_list<float>(*bytes);
    case ElementType::float64:
      return element_list<double>(*bytes);
    case ElementType::int64:
      return element_list<int64_t>(*bytes);
    case ElementType::int32:
      return element_list<int32_t>(*bytes);
    case ElementType::int8:
      return element_list<int8_t>(*bytes);
    case ElementType::uint8:
    case ElementType::boolean:
      return element_list<uint8_t>(*bytes);
    default:
      return {};
  }
}

}  // namespace

QString input_text(const Model& model, NodeId node, size_t index) {
  if (const OperatorSchema* schema = find_schema(model, node)) {
    const std::string name = schema->input_name(index);
    if (!name.empty()) return display(name);
  }
  const std::string_view name = model.value(model.node(node).inputs[index]).name;
  return display(name.substr(name.find_last_of("./") + 1));
}

QString weight_text(const Model& model, ValueId weight) {
  const TensorPtr tensor = stored_tensor(model, weight);
  if (tensor) {
    const QString elements = small_elements(*tensor).join(", ");
    if (!elements.isEmpty())
      return (tensor->dims.empty() ? "= " + elements : "= [" + elements + u']');
    return u'⟨' + display(format_dims(tensor->dims)) + u'⟩';
  }
  const NodeId constant = model.value(weight).producer;
  if (constant && !model.node(constant).attributes.empty()) {
    return "= " + display(describe(model.node(constant).attributes.front()));
  }
  return u'⟨' + shape_text(*known_type(model, weight)) + u'⟩';
}

QString element_text(const Type& type) {
  if (type.kind == Type::Kind::sequence) return "seq " + element_text(*type.inner);
  if (type.kind == Type::Kind::optional) return element_text(*type.inner) + u'?';
  if (type.kind == Type::Kind::map) return "map";
  if (type.element == ElementType::undefined) return {};
  return QString::fromStdString(type_name(type.element))
      .replace("float", "f")
      .replace("uint", "u")
      .replace("int", "i");
}

QString shape_text(const Type& type, qsizetype longest_symbol) {
  if (!type.shape) return {};
  if (type.shape->empty()) return display(format_shape(*type.shape));
  QStringList dims;
  for (const Dim& dim : *type.shape) {
    // Inference makes up names such as unk__12 for sizes that it does not know.
    const bool unknown = dim.symbol.empty() || dim.symbol.starts_with("unk__");
    QString text = dim.size ? QString::number(*dim.size) : unknown ? "?" : display(dim.symbol);
    if (!dim.size && text.size() > longest_symbol + 1) {
      // Symbols such as past_length and total_length, or dim_0 and dim_1, differ at either end.
      text = text.left(longest_symbol - longest_symbol / 2) + u'…' + text.right(longest_symbol / 2);
    }
    dims << text;
  }
  return dims.join(u'×');
}

}  // namespace tare::ui
