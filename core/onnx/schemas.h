// What libonnx's operator schemas say, in plain types.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/model.h"

namespace tare {

struct ParameterSchema {
  std::string name;
  std::string doc;
  bool optional = false;
  /// Stands for all positions from here on.
  bool variadic = false;
};

struct AttributeSchema {
  std::string name;
  std::string doc;
  AttributeKind kind = AttributeKind::undefined;
  bool required = false;
  /// As text; empty if there is none.
  std::string default_value;
};

struct OperatorSchema {
  int since_version = 0;
  /// Markdown.
  std::string doc;
  std::vector<ParameterSchema> inputs;
  std::vector<ParameterSchema> outputs;
  std::vector<AttributeSchema> attributes;

  /// "X", or "inputs[2]" within a variadic one; "" past the last.
  std::string input_name(size_t index) const;
  std::string output_name(size_t index) const;
};

/// The schema of a node's operator at its model's or function's opset; null for a custom one.
/// The first call loads all schemas, which takes some tens of milliseconds.
const OperatorSchema* find_schema(const Model& model, NodeId node);

const OperatorSchema* find_schema(const Model& model, GraphId graph, std::string_view domain,
                                  const std::string& op);

/// The opset that brought a standard operator, or 0 if libonnx does not know it.
int first_opset_of(const std::string& op);

/// Whether a standard operator exists at a graph's opset, and takes this type at this input.
bool operator_accepts(const Model& model, GraphId graph, std::string_view op, size_t input,
                      ElementType type);

}  // namespace tare
