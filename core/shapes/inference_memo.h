// Remembers libonnx's answers. A deep model repeats a few dozen kinds of node, and to ask libonnx
// about one takes many times as long as to look it up.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/shapes/node_view.h"

namespace tare {

class InferenceMemo {
 public:
  /// All that libonnx is told of a node, but for constants other than short lists of integers.
  struct Question {
    /// Empty for a node that cannot be remembered.
    std::string key;
    /// libonnx only compares and copies formulas, so the key holds just their places in this list.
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
