#include "core/base/error.h"
#include "core/ir/validate.h"
#include "core/passes/convert/input_shapes.h"
#include "tests/fuzz/targets.h"
#include "tests/support/models.h"

namespace tare::fuzz {
namespace {

void run_shape_text(std::string_view input, Effort /*effort*/) {
  static const Snapshot model =
      testing::parse("g (float[n,2] x, float[1,m] z) => (float[n,2] y) { y = Add(x, z) }");
  InputShapes shapes;
  try {
    shapes = requested_shapes(*model, parse_shape_requests(input));
  } catch (const UsageError&) {
    return;
  }
  Progress progress;
  const Snapshot changed = with_input_shapes(model, shapes, progress);
  validate(*changed);
  require(input_shapes(*changed) == shapes, "the inputs are not as they were asked for");
}

std::vector<std::string> shape_seeds() {
  return {"x=3,2", "x=batch,?;z=batch,2", "n=0; m = -1", "z=N,2147483647"};
}

}  // namespace

const Target shapes_target{"shapes", run_shape_text, shape_seeds};

}  // namespace tare::fuzz
