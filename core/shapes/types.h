// The results of shape inference as plain Types, for showing to the user and for writing to a file.
#pragma once

#include <vector>

#include "core/shapes/facts.h"

namespace tare {

class Types {
 public:
  explicit Types(const Facts& facts);

  /// Of unknown kind if nothing is known.
  const Type& of(ValueId value) const;
  const std::vector<InferenceProblem>& problems() const { return problems_; }

 private:
  std::vector<Shared<Type>> types_;
  std::vector<InferenceProblem> problems_;
};

Types infer_types(const Model& model, Progress& progress, const InferenceOptions& options = {});

}  // namespace tare
