#include "core/analysis/diff/diff.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/passes.h"
#include "tests/support/random_model.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> differences(const Snapshot& left, const Snapshot& right) {
  Progress progress;
  std::vector<std::string> lines;
  for (const Difference& each : diff_models(*left, *right, progress).differences) {
    lines.push_back(fmt::format("{} {} {}", difference_kind_name(each.kind),
                                difference_subject_name(each.subject), each.name));
  }
  return lines;
}

TEST(Diff, AModelEqualsItselfAndItsCopy) {
  for (uint32_t seed = 0; seed < 10; ++seed) {
    const Snapshot model = parse(random_model_text(seed));
    EXPECT_THAT(differences(model, model), ElementsAre());
    EXPECT_THAT(differences(model, load_bytes(saved_bytes(model))), ElementsAre());
  }
}

TEST(Diff, ListsWhatWasAddedRemovedAndChanged) {
  EXPECT_THAT(differences(parse("g (float[32] x) => (float[32] y) <float[32] w = {1}, float[32] "
                                "old = {2}> { a = Add(x, w) b = Abs(a) y = Elu<alpha = 1.0>(a) }"),
                          parse("g (float[n] x) => (float[32] y) <float[32] w = {3}> { a = Add(x, "
                                "w) c = Neg(a) y = Elu<alpha = 2.0>(a) }")),
              ElementsAre("changed input x", "changed weight w", "removed weight old",
                          "removed node b", "changed node y", "added node c"));
}

TEST(Diff, KnowsAWeightAgainByItsContent) {
  EXPECT_THAT(
      differences(
          parse("g () => (float[32] y) <float[32] a = {1}, float[32] b = {2}> { y = Sub(a, b) }"),
          parse("g () => (float[32] y) <float[32] b = {1}, float[32] c = {2}> { y = Sub(b, c) }")),
      ElementsAre("renamed weight a", "renamed weight b"));
}

TEST(Diff, NoticesSwappedInputsAndOutputs) {
  const auto model = [](const char* outputs, const char* inputs) {
    return parse(
        fmt::format("g (float a, float b) => ({}) {{ y = Sub({}) z = Neg(a) }}", outputs, inputs));
  };
  EXPECT_THAT(differences(model("float y, float z", "a, b"), model("float y, float z", "b, a")),
              ElementsAre("changed node y"));
  EXPECT_THAT(differences(model("float y, float z", "a, b"), model("float z, float y", "a, b")),
              ElementsAre("changed setting outputs"));
}

TEST(Diff, NoticesSwappedResultsOfAFunction) {
  const auto model = [](const std::string& results) {
    return parse(opset(21) + R"(g (float x) => (float y, float z) { y, z = local.Both(x) }
        <domain: "local", opset_import: ["": 21]> Both (i) => ()" +
                 results + ") { a = Abs(i)  n = Neg(i) }");
  };
  EXPECT_THAT(differences(model("a, n"), model("a, n")), ElementsAre());
  EXPECT_THAT(differences(model("a, n"), model("n, a")), ElementsAre("changed setting outputs"));
}

TEST(Diff, SeesThroughShortenedNames) {
  const Snapshot model = parse(
      "g (float[32] x) => (float[32] y) <float[32] weight = {1}> { first = Add(x, weight) second = "
      "Abs(first) y = Neg(second) }");
  const Snapshot shortened = run_passes(model, "shorten-names").model;
  for (const Snapshot& other : {shortened, load_bytes(saved_bytes(shortened))}) {
    EXPECT_THAT(differences(model, other),
                ElementsAre("renamed weight weight", "renamed node first", "renamed node second"));
  }
}

}  // namespace
}  // namespace tare::testing
