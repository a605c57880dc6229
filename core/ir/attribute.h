#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/ir/ids.h"
#include "core/tensor/tensor.h"

namespace tare {

/// Numbered as in the format.
enum class AttributeKind : int32_t {
  undefined = 0,
  real = 1,
  integer = 2,
  string = 3,
  tensor = 4,
  graph = 5,
  reals = 6,
  integers = 7,
  strings = 8,
  tensors = 9,
  graphs = 10,
  sparse_tensor = 11,
  sparse_tensors = 12,
  type = 13,
  types = 14,
};

/// A node's attribute. A single value is a list of one; an empty list where one value belongs
/// means the format's default of zero.
struct Attribute {
  /// Kinds of value that few attributes hold.
  struct Rare {
    std::vector<SparseTensorPtr> sparse_tensors;
    /// Inside a function, the caller's attribute that this one stands for.
    std::optional<std::string> reference;
  };

  std::string name;
  AttributeKind kind = AttributeKind::undefined;
  bool states_kind = true;
  bool packed = false;

  std::vector<int64_t> integers;
  std::vector<float> reals;
  std::vector<std::string> strings;
  std::vector<TensorPtr> tensors;
  std::vector<GraphId> graphs;
  Shared<Rare> rare;
  /// Types are kept encoded among the other fields.
  Shared<Extras> extras;

  /// Such an attribute has no known value.
  bool is_reference() const { return rare->reference && !rare->reference->empty(); }
};

Attribute integer_attribute(std::string name, int64_t value);
Attribute integers_attribute(std::string name, std::vector<int64_t> values);
Attribute real_attribute(std::string name, float value);
Attribute string_attribute(std::string name, std::string value);
Attribute tensor_attribute(std::string name, TensorPtr value);
Attribute graph_attribute(std::string name, GraphId value);

/// The value on one line, with long lists cut short: "1", "[0, 2, 1]", "float32 3×3".
std::string describe(const Attribute& attribute);

}  // namespace tare
