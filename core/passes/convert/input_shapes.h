// The shapes that a user asks of a model's inputs, and what kind of change each is:
//
//   [batch, 3] to [1, 3]     narrowed   The original takes that size too.
//   [1, 3] to [N, 3]         the batch  The original, run on each row, says what is right.
//   [1, 3] to [1, 5]         resized    The original says nothing about that size.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/cost/input_sizes.h"
#include "core/base/progress.h"
#include "core/ir/editor.h"

namespace tare {

struct ShapeRequest {
  /// Of an input, or of a dimension.
  std::string name;
  Shape shape;
};

/// "x=1,3,H,W;mask=1,?". Throws a UsageError.
std::vector<ShapeRequest> parse_shape_requests(std::string_view text);

using InputShapes = std::map<ValueId, Shape>;

/// Of the inputs that declare one, and have no stored value.
InputShapes input_shapes(const Model& model);
/// Those, as the requests change them. A named dimension changes in every input that has it, unless
/// the requests give it several sizes. Throws a UsageError if a request fits no input.
InputShapes requested_shapes(const Model& model, const std::vector<ShapeRequest>& requests);

struct ChangedAxis {
  ValueId input;
  size_t axis = 0;
  int64_t old_size = 0;
  Dim now;
};

/// The axes that had a fixed size, and now take another.
struct ShapeChange {
  /// At most one for each input, all with the same old size and the same new one.
  std::vector<ChangedAxis> batch;
  std::vector<ChangedAxis> resized;

  bool only_narrows() const { return batch.empty() && resized.empty(); }
};

ShapeChange shape_change(const Model& before, const InputShapes& after);
/// The old sizes of those axes that are now open, times `factor`.
InputSizes scaled_sizes(const Model& model, const std::vector<ChangedAxis>& axes, double factor);

/// Changes only the inputs' own declarations.
void declare_inputs(Editor& editor, const InputShapes& shapes);
/// Brings the declared shapes of outputs and inner values in line with the inputs, which were as in
/// `before`. Runtimes believe them, so a size that may have changed and is not known is left open.
void declare_what_follows(Editor& editor, const Model& before, Progress& progress);
/// The same nodes behind other inputs.
Snapshot with_input_shapes(const Snapshot& model, const InputShapes& shapes, Progress& progress);

}  // namespace tare
