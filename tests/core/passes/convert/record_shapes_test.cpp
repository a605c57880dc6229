#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

std::string recorded(const Model& model, const std::vector<ValueInfo>& infos) {
  std::string text;
  for (const ValueInfo& info : infos)
    text += fmt::format("{}: {}; ", model.value(info.value).name, describe(*info.type));
  return text;
}

TEST(RecordShapes, WritesProvedNumbersAndNoNames) {
  const Outcome outcome = run_verified(parse(R"(g (float[batch,8] x) => (float[batch,width] y) {
    active = Relu(x)
    sizes = Shape(active)
    y = Reshape(active, sizes)
  })"),
                                       "record-shapes");
  const Graph& graph = outcome.model->graph(main_graph);
  EXPECT_EQ(recorded(*outcome.model, *graph.value_infos), "active: float32 ?×8; sizes: int64 2; ");
  EXPECT_EQ(recorded(*outcome.model, *graph.outputs), "y: float32 batch×8; ");
  EXPECT_EQ(run_passes(outcome.model, "record-shapes").model, outcome.model);
}

TEST(RecordShapes, DescribesWhatTheOtherPassesLeave) {
  const Outcome outcome = run_verified(parse(R"(g (float[2] x) => (float[2] y) {
    same = Identity(x)
    active = Relu(same)
    y = Neg(active)
  })"),
                                       "identity,record-shapes");
  EXPECT_EQ(recorded(*outcome.model, *outcome.model->graph(main_graph).value_infos),
            "active: float32 2; ");
}

}  // namespace
}  // namespace tare::testing
