// What the nodes that read an input say about the values that it should have. The input is followed
// through the operators that keep its values, and into subgraphs and functions.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/ir/queries.h"
#include "core/measure/inputs/model_inputs.h"
#include "core/shapes/facts.h"

namespace tare {

struct InputUsage {
  /// The rows of the smallest table that it indexes.
  std::optional<int64_t> rows;
  /// If it chooses between the branches of an If: values that take each of them.
  std::vector<int64_t> branch_values;
  /// The strings that it is looked up among.
  std::vector<std::string> words;
  /// It is added to computed values, as a mask of 0 and minus infinity is.
  bool is_added = false;
  /// It sets a shape, as the scales of a Resize do.
  bool sets_shape = false;
  /// It is cut into frames, as a waveform is.
  bool is_framed = false;
};

class UsageFinder {
 public:
  /// `sizes` settle the rows of tables that are computed.
  UsageFinder(const Model& model, InputSizes sizes);

  InputUsage of(const ModelInput& input);

 private:
  /// A value that holds an input's elements, each plus `offset`.
  struct Alias {
    ValueId value;
    int64_t offset = 0;
  };
  /// An If, and the values at which its condition changes.
  struct Choice {
    NodeId branching;
    std::vector<int64_t> values;
    bool is_equality = false;
  };

  /// Visits each use of `start` and of what carries it on; `logical` also follows And, Or and Xor.
  void follow(ValueId start, bool logical, const std::function<void(Use, int64_t offset)>& visit);
  std::vector<Alias> carriers(Use use, int64_t offset, bool logical);
  /// The caller's value for a function's input, and any other value itself.
  ValueId argument(ValueId value) const;
  const Fact& fact(ValueId value);
  std::optional<int64_t> constant_integer(ValueId value);
  std::optional<int64_t> rows_indexed(Use use);
  void add_choices(Use use, int64_t offset, std::vector<Choice>& choices);
  std::vector<int64_t> branch_values(const std::vector<Choice>& choices) const;

  const Model& model_;
  InputSizes sizes_;
  FunctionIndex functions_;
  /// The call through which each function was last entered.
  std::unordered_map<GraphId, NodeId> callers_;
  /// Inferred only if something needs them.
  std::optional<Facts> facts_;
  /// Whether the input that is being followed holds integers or booleans.
  bool is_discrete_ = false;
};

}  // namespace tare
