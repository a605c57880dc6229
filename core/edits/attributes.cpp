#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/edits/consistency.h"
#include "core/edits/hand_edits.h"
#include "core/onnx/schemas.h"

namespace tare {
namespace {

/// Numbers separated by commas or spaces, with or without brackets.
template <typename T>
std::vector<T> parse_numbers(std::string_view text, bool single) {
  constexpr std::string_view separators = "[](), \t\r\n";
  const char* kind = std::is_integral_v<T> ? "whole number" : "number";
  std::vector<T> numbers;
  for (size_t start = 0;
       (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
    const std::string_view word = text.substr(start, text.find_first_of(separators, start) - start);
    const auto [end, error] = std::from_chars(word.data() + (word[0] == '+' ? 1 : 0),
                                              word.data() + word.size(), numbers.emplace_back());
    if (error != std::errc() || end != word.data() + word.size())
      fail("\"{}\" is not a {}.", word, kind);
    start += word.size();
  }
  if (single && numbers.size() != 1) fail("This attribute takes one {}.", kind);
  return numbers;
}

/// Strings in double quotes, in which a backslash escapes the next character.
std::vector<std::string> parse_strings(std::string_view text) {
  std::vector<std::string> strings;
  for (size_t i = 0; (i = text.find_first_not_of("[], \t\r\n", i)) != std::string_view::npos; ++i) {
    if (text[i] != '"') fail("Put each string in double quotes, as in [\"a\", \"b\"].");
    std::string& item = strings.emplace_back();
    for (++i; i < text.size() && text[i] != '"'; ++i)
      item += text[i] == '\\' && i + 1 < text.size() ? text[++i] : text[i];
    if (i == text.size()) fail("A string has no closing quote.");
  }
  return strings;
}

std::string quoted_list(const std::vector<std::string>& strings) {
  std::string text = "[";
  for (const std::string& item : strings) {
    text += text.size() > 1 ? ", \"" : "\"";
    for (const char c : item) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    text += '"';
  }
  return text + "]";
}

Attribute attribute_to_edit(const Model& model, NodeId node, const std::string& name) {
  if (const Attribute* existing = model.node(node).attribute(name)) return *existing;
  if (const OperatorSchema* schema = find_schema(model, node)) {
    const auto found = std::ranges::find(schema->attributes, name, &AttributeSchema::name);
    if (found != schema->attributes.end()) return {.name = name, .kind = found->kind};
  }
  fail("{} has no attribute \"{}\".", model.node(node).op_type, name);
}

}  // namespace

std::optional<std::string> editable_text(const Attribute& attribute) {
  if (attribute.is_reference()) return std::nullopt;
  switch (attribute.kind) {
    case AttributeKind::integer:
    case AttributeKind::real:
      return describe(attribute);
    case AttributeKind::string:
      return attribute.strings.empty() ? "" : attribute.strings[0];
    case AttributeKind::integers:
      return fmt::format("[{}]", fmt::join(attribute.integers, ", "));
    case AttributeKind::reals:
      return fmt::format("[{}]", fmt::join(attribute.reals, ", "));
    case AttributeKind::strings:
      return quoted_list(attribute.strings);
    default:
      return std::nullopt;
  }
}

Edit set_attribute(const Snapshot& model, NodeId node, const std::string& name,
                   std::string_view text, Progress& progress) {
  require_editable(*model, node);
  Attribute attribute = attribute_to_edit(*model, node, name);
  const std::optional<std::string> before = editable_text(attribute);
  if (!before) fail("Only numbers, strings and lists of them can be edited.");
  const AttributeKind kind = attribute.kind;
  if (kind == AttributeKind::integer || kind == AttributeKind::integers) {
    attribute.integers = parse_numbers<int64_t>(text, kind == AttributeKind::integer);
  } else if (kind == AttributeKind::real || kind == AttributeKind::reals) {
    attribute.reals = parse_numbers<float>(text, kind == AttributeKind::real);
  } else {
    attribute.strings =
        kind == AttributeKind::string ? std::vector{std::string(text)} : parse_strings(text);
  }
  if (model->node(node).attribute(name) && editable_text(attribute) == before) return {model};

  Editor editor(model);
  editor.record(Change::Action::changed, node,
                fmt::format("{} is now {}", name, describe(attribute)));
  editor.set_attribute(node, std::move(attribute));
  return finish_checked(*model, std::move(editor), progress);
}

}  // namespace tare
