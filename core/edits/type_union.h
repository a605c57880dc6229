// Declares the inputs and outputs of a model that stands for either of two others.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/ir/model.h"

namespace tare {

/// A runtime takes dimensions of one name to have one size. So two dimensions of inputs share a
/// name here only if they are the same in both models.
class TypeUnion {
 public:
  TypeUnion(const Model& first, const Model& second);

  /// Outputs come next. They keep their names where they can, since callers such as Optimum work
  /// out the sizes of their buffers from them.
  void end_inputs() { at_outputs_ = true; }

  /// A type that admits what either admits, for the input or output `name`; none if they differ in
  /// more than their sizes.
  std::optional<Type> of(const std::string& name, const Type& first, const Type& second);

 private:
  Dim dim_of(const std::string& name, size_t axis, const Dim& first, const Dim& second);

  /// The symbols that each model uses anywhere.
  std::array<std::set<std::string>, 2> used_;
  std::set<std::string> given_;
  bool at_outputs_ = false;
  /// By the two dimensions, as text.
  std::map<std::pair<std::string, std::string>, std::string> chosen_;
};

}  // namespace tare
