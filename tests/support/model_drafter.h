// Builds models that are too large to write as text.
#pragma once

#include <functional>

#include "core/ir/model_builder.h"

namespace tare::testing {

/// Pseudo-random floats within ±0.05, computed as they are read.
TensorPtr noise_tensor(Dims dims, uint64_t seed);
/// The transpose of noise_tensor({rows, columns}, seed).
TensorPtr transposed_noise(int64_t rows, int64_t columns, uint64_t seed);

class ModelDrafter {
 public:
  /// Of IR version 8 and opset 17.
  ModelDrafter();

  /// Where values and nodes go from now on, and what their names start with.
  GraphId graph = main_graph;
  std::string scope = "/";

  ValueId input(std::string name, Type type);
  ValueId weight(std::string name, TensorPtr tensor);
  /// A node with one output, named as PyTorch's exporter would name it.
  ValueId node(std::string op, std::vector<ValueId> inputs, std::vector<Attribute> attributes = {});
  /// A Constant node.
  ValueId constant(TensorPtr tensor);
  /// A graph within the current one, whose output `fill` gives.
  GraphId subgraph(const std::function<ValueId()>& fill, const Type& type);

  Snapshot finish(ValueId output, Type type);

 private:
  ModelBuilder builder_;
  std::vector<ValueInfo> inputs_;
  size_t nodes_ = 0;
};

}  // namespace tare::testing
