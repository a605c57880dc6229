// Shape inference. For each value it gives a Fact: the element type, the shape and, for a short
// list of integers, the elements ("items"). Those let it follow shapes that the graph computes:
//
//   x                          float32 [batch, 8]
//   s = Shape(x)               int64 [2], with the items batch and 8
//   y = ConstantOfShape(s)     float32 [batch, 8]
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"
#include "core/shapes/expressions.h"

namespace tare {

struct Fact {
  /// Undefined unless it is a tensor.
  ElementType element = ElementType::undefined;
  std::optional<Exprs> dims;
  /// Only for int64, int32 and bool tensors of at most most_items elements.
  std::optional<Exprs> items;
  /// The type of a sequence, a map or the like.
  Shared<Type> other;

  static constexpr size_t most_items = 64;

  bool is_known() const { return element != ElementType::undefined || other; }
  std::optional<size_t> rank() const { return dims ? std::optional(dims->size()) : std::nullopt; }
  std::optional<Dims> fixed_dims() const { return dims ? numbers_of(*dims) : std::nullopt; }
  std::optional<std::vector<int64_t>> numbers() const {
    return items ? numbers_of(*items) : std::nullopt;
  }
  /// The value, if all of it is known.
  TensorPtr as_tensor() const;
};

Fact tensor_fact(const Tensor& tensor);

/// How much of what a file declares is believed.
enum class Trust : uint8_t {
  /// Only what a runtime enforces. Exporters give one name to sizes that differ, and leave stale
  /// shapes behind, so this is the basis for rewriting.
  proof,
  /// Also that dimensions of one name have one size, declared ranks, and that no size is 0.
  names,
  /// Also every declared shape, where inference finds nothing better.
  declarations,
};

struct InferenceOptions {
  Trust trust = Trust::declarations;
  /// Sizes for the open dimensions of inputs, by dimension_key().
  std::map<std::string, int64_t> sizes;
};

/// A dimension's name, or "INPUT[AXIS]" if it has none.
std::string dimension_key(const std::string& input, size_t axis, const Dim& dim);

struct InferenceProblem {
  NodeId node;
  std::string message;
};

struct Facts {
  Expressions expressions;
  std::vector<Fact> by_value;
  /// Nodes that do not fit their schema or their inputs.
  std::vector<InferenceProblem> problems;

  /// Nothing is known of an empty id, or of a value that was added later.
  const Fact& operator[](ValueId value) const;
};

/// One pass over every graph, in linear time. Reads only small tensors.
Facts infer_facts(const Model& model, const InferenceOptions& options, Progress& progress);

}  // namespace tare
