#include <gmock/gmock.h>

#include "tests/support/passes.h"

namespace tare::testing {
namespace {

TEST(ShortenNames, LeavesPortsAndKeptNames) {
  const Snapshot result =
      run_passes(parse(R"(g (float a) => (float output) <float weight = {1}, float special = {2}> {
      [first] hidden = Add(a, weight)  output = Sum(hidden, hidden, special) })"),
                 "shorten-names", {.keep = {{"spec*"}}})
          .model;
  EXPECT_EQ(sketch(*result), "[c, special] b = Add(a, c); output = Sum(b, b, special)");
  EXPECT_EQ(result->node(result->nodes(main_graph)[0]).name, "");
}

TEST(ShortenNames, LeavesThePortsOfACustomOperatorsSubgraph) {
  EXPECT_EQ(after("shorten-names", opset(21) + R"(g (float x) => (float y) {
      y = com.microsoft.BeamSearch(x) <decoder = d (float input_ids) => (float logits) { hidden = Neg(input_ids) logits = Neg(hidden) }> })"),
            "y = BeamSearch(x){a = Neg(input_ids); logits = Neg(a)}");
}

}  // namespace
}  // namespace tare::testing
