// A cache of libonnx's inference results. A deep model repeats a few dozen combinations of
// operator, attributes and input shapes, and asking libonnx takes many times as long as a lookup.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/shapes/node_view.h"

namespace tare {

class InferenceMemo {
 public:
  /// Everything that libonnx is told about a node, except the contents of constants that are not
  /// short lists of integers.
  struct Question {
    /// Empty for a node that cannot be remembered.
    std::string key;
    /// The node's symbolic sizes. libonnx only compares and copies them, so the key holds just
    /// their positions in this list, and [a, 8] shares an answer with [b, 8].
    Exprs formulas;
  };

  struct Answer {
    std::vector<Type> outputs;
    /// Those of the question as it was first asked, in which `outputs` are expressed.
    Exprs formulas;
  };

  static Question question_about(const Model& model, const NodeView& view);

  /// Valid until the next remember().
  const Answer* find(const Question& question) const;
  void remember(Question question, std::vector<Type> outputs);

 private:
  std::unordered_map<std::string, Answer> answers_;
};

}  // namespace tare
