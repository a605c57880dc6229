// Every version of every standard operator, as libonnx defines them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace tare::testing {

struct OperatorVersion {
  struct Attribute {
    bool required = false;
    /// Encoded; empty if there is none.
    std::string default_value;
    /// Some value in ONNX's text format. Empty for graphs and tensors.
    std::string example;
  };

  int since = 0;
  bool deprecated = false;
  size_t least_inputs = 0;
  /// A variadic output counts as one.
  size_t outputs = 0;
  /// For each input, such as "tensor(float)".
  std::vector<std::set<std::string>> input_types;
  std::map<std::string, Attribute> attributes;
};

/// By operator, and then by the opset that brought the version.
using SchemaHistory = std::map<std::string, std::map<int, OperatorVersion>>;

SchemaHistory schema_history();

}  // namespace tare::testing
