// Feeding the outputs of a merged decoder back to it.

#include "core/edits/cache_pairs.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/edits/merge_decoders.h"
#include "core/runtime/worker_backend.h"
#include "core/tensor/numbers.h"
#include "tests/support/models.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using CacheNames = std::array<std::string, 2>;

/// The first step makes keys and values. Later steps read them, and do not return them.
std::array<Snapshot, 2> cross_decoders(const CacheNames& outputs, const CacheNames& inputs) {
  return {parse(fmt::format(
              R"(g (float[n,2] states) => (float[n,2] y, float[n,2] "{0}", float[n,2] "{1}") {{
              "{0}" = Neg(states)
              "{1}" = Mul(states, states)
              y = Sub("{0}", "{1}") }})",
              outputs[0], outputs[1])),
          parse(fmt::format(R"(g (float[m,2] "{1}", float[m,2] "{0}") => (float[m,2] y) {{
              y = Sub("{0}", "{1}") }})",
                            inputs[0], inputs[1]))};
}

/// Runs that many steps, each on the caches of the one before, and returns the last y.
std::vector<double> decode_steps(const CacheNames& outputs, const CacheNames& inputs, int steps) {
  const auto [first, later] = cross_decoders(outputs, inputs);
  Progress progress;
  const Snapshot merged = merge_decoders(*first, *later, progress).model;
  EXPECT_EQ(checker_complaint(merged), "");
  const TempFolder folder;
  write_file(folder / "m.onnx", saved_bytes(merged));

  const TensorPtr empty = make_tensor(ElementType::float32, {0, 2}, std::vector<float>());
  std::map<std::string, TensorPtr> last{{outputs[0], empty}, {outputs[1], empty}};
  for (int step = 0; step < steps; ++step) {
    const std::vector<uint8_t> has_past{static_cast<uint8_t>(step > 0)};
    const NamedArrays feed{
        {"states", make_tensor(ElementType::float32, {1, 2}, std::vector<float>{1, 2})},
        {inputs[0], last.at(outputs[0])},
        {inputs[1], last.at(outputs[1])},
        {std::string(cache_switch_name), make_tensor(ElementType::boolean, {1}, has_past)}};
    WorkerBackend worker;
    const RunResult result =
        worker.open(open_model(folder / "m.onnx"), {}, progress)->run({feed}, progress);
    last = {result.outputs.begin(), result.outputs.end()};
  }
  return read_numbers(*last.at("y"));
}

/// "output>input" for each pair.
std::string paired_names(const Snapshot& first, const Snapshot& later) {
  std::string text;
  for (const auto& [output, input] : pair_caches({first.get(), later.get()}))
    text += fmt::format("{}>{} ", output, input != nullptr ? later->value(input->value).name : "?");
  return text;
}

TEST(CachePairs, ACacheThatLaterStepsOnlyReadIsHandedBack) {
  EXPECT_THAT(decode_steps({"present.0.encoder.key", "present.0.encoder.value"},
                           {"past_key_values.0.encoder.key", "past_key_values.0.encoder.value"}, 3),
              ::testing::ElementsAre(-2, -6));
}

TEST(CachePairs, ACacheWithoutAClearInputIsRejectedWhenFedBack) {
  EXPECT_THAT(decode_steps({"a", "b"}, {"c", "d"}, 2), ::testing::ElementsAre(-2, -6));
  EXPECT_THROW(decode_steps({"a", "b"}, {"c", "d"}, 3), ModelRejected);
}

TEST(CachePairs, NamesAreComparedWithoutTheirDirection) {
  const auto [snake, snake_later] =
      cross_decoders({"present_key_1", "present_key_11"}, {"past_key_1", "past_key_11"});
  EXPECT_EQ(paired_names(snake, snake_later),
            "present_key_1>past_key_1 present_key_11>past_key_11 ");
  const auto [camel, camel_later] = cross_decoders({"kOut0", "vOut0"}, {"cached_k0", "cached_v0"});
  EXPECT_EQ(paired_names(camel, camel_later), "kOut0>cached_k0 vOut0>cached_v0 ");
}

TEST(CachePairs, OtherNamesArePairedOnlyIfNothingElseFits) {
  const Snapshot first =
      parse(R"(g (float[n,2] x) => (float[n,2] y, float[n,2] memory, int64[2] size) {
      y = Neg(x)
      memory = Abs(x)
      size = Shape(x) })");
  const auto later = [](const char* node) {
    return parse(fmt::format(
        "g (float[n,2] x, float[m,2] kept, float[m,3] other) => (float[?,2] y) {{ {} }}", node));
  };
  EXPECT_EQ(paired_names(first, later("y = Add(x, kept)")), "memory>kept ");
  // Handing back a cache that has grown would lose the step.
  EXPECT_EQ(paired_names(first, later("y = Concat<axis = 0>(kept, x)")), "memory>? ");
}

}  // namespace
}  // namespace tare::testing
