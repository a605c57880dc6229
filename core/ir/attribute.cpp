#include "core/ir/attribute.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace tare {
namespace {

template <typename T, typename Format>
std::string describe_list(const std::vector<T>& items, Format format) {
  constexpr size_t most_shown = 16;
  std::string text = "[";
  for (size_t i = 0; i < std::min(items.size(), most_shown); ++i) {
    text += (i > 0 ? ", " : "") + format(items[i]);
  }
  if (items.size() > most_shown) text += fmt::format(", … {} in all", format_count(items.size()));
  return text + "]";
}

std::string describe_string(const std::string& text) {
  constexpr size_t most_shown = 200;
  return printable(text.substr(0, most_shown)) + (text.size() > most_shown ? "…" : "");
}

template <typename T>
T first_or_default(const std::vector<T>& items) {
  return items.empty() ? T{} : items[0];
}

}  // namespace

Attribute integer_attribute(std::string name, int64_t value) {
  return {.name = std::move(name), .kind = AttributeKind::integer, .integers = {value}};
}

Attribute integers_attribute(std::string name, std::vector<int64_t> values) {
  return {.name = std::move(name), .kind = AttributeKind::integers, .integers = std::move(values)};
}

Attribute real_attribute(std::string name, float value) {
  return {.name = std::move(name), .kind = AttributeKind::real, .reals = {value}};
}

Attribute string_attribute(std::string name, std::string value) {
  return {.name = std::move(name), .kind = AttributeKind::string, .strings = {std::move(value)}};
}

Attribute tensor_attribute(std::string name, TensorPtr value) {
  return {.name = std::move(name), .kind = AttributeKind::tensor, .tensors = {std::move(value)}};
}

Attribute graph_attribute(std::string name, GraphId value) {
  return {.name = std::move(name), .kind = AttributeKind::graph, .graphs = {value}};
}

std::string describe(const Attribute& attribute) {
  if (attribute.is_reference()) return "@" + printable(*attribute.rare->reference);
  const auto number = [](auto value) { return fmt::format("{}", value); };
  const auto tensor = [](const TensorPtr& value) { return value ? describe(*value) : "empty"; };
  switch (attribute.kind) {
    case AttributeKind::real:
      return number(first_or_default(attribute.reals));
    case AttributeKind::integer:
      return number(first_or_default(attribute.integers));
    case AttributeKind::string:
      return describe_string(first_or_default(attribute.strings));
    case AttributeKind::tensor:
      return tensor(first_or_default(attribute.tensors));
    case AttributeKind::reals:
      return describe_list(attribute.reals, number);
    case AttributeKind::integers:
      return describe_list(attribute.integers, number);
    case AttributeKind::strings:
      return describe_list(attribute.strings, describe_string);
    case AttributeKind::tensors:
      return describe_list(attribute.tensors, tensor);
    case AttributeKind::graph:
      return "graph";
    case AttributeKind::graphs:
      return counted(attribute.graphs.size(), "graph");
    case AttributeKind::sparse_tensor:
    case AttributeKind::sparse_tensors:
      return counted(attribute.rare->sparse_tensors.size(), "sparse tensor");
    case AttributeKind::type:
    case AttributeKind::types:
      return "type";
    case AttributeKind::undefined:
      break;
  }
  return "unknown";
}

}  // namespace tare
