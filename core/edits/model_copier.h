// Copies graphs and functions from one model into another that is being built. Tensors are shared.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/ir/model_builder.h"
#include "core/ir/queries.h"

namespace tare {

class ModelCopier {
 public:
  ModelCopier(const Model& source, ModelBuilder& builder);

  /// Lets a value that the new model already has stand for one of the source.
  void substitute(ValueId value, ValueId copy) { values_[value.index] = copy; }
  /// The function with this body gets another name, also where it is called.
  void rename_function(GraphId body, std::string name) { renamed_[body] = std::move(name); }
  ValueId copy_of(ValueId value) const { return value ? values_[value.index] : value; }

  /// Copies all of a graph but its name, its inputs and its outputs.
  void copy_contents(GraphId from, GraphId to);
  /// The caller adds the result to the model's functions.
  Function copy_function(const Function& function);

 private:
  ValueId define(ValueId value, GraphId graph);
  GraphId copy_graph(GraphId from);
  void copy_subgraphs(std::vector<Attribute>& attributes);

  const Model& source_;
  ModelBuilder& builder_;
  FunctionIndex functions_;
  std::vector<ValueId> values_;
  std::vector<GraphId> graphs_;
  std::map<GraphId, std::string> renamed_;
};

}  // namespace tare
