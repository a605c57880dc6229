#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/measure/inputs/conversion.h"
#include "core/measure/inputs/samples.h"
#include "core/tensor/numbers.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

std::vector<Sample> generated(const std::string& text, const std::vector<Sample>& given = {}) {
  const Snapshot model = parse(text);
  return complete_samples(*model, sizes_to_try(*model, {}, given).at(0), given);
}

std::vector<double> values_in(const Sample& sample, const std::string& name) {
  return read_numbers(*array_named(sample.arrays, name));
}

std::set<double> values_taken(const std::vector<Sample>& samples, const std::string& name) {
  std::set<double> all;
  for (const Sample& sample : samples) {
    for (const double value : values_in(sample, name)) all.insert(value);
  }
  return all;
}

Sample sample_of_ones(const std::string& name, ElementType type, const Dims& dims) {
  return {name + ".npy", {{name, make_array(type, dims, [](uint64_t) { return 1; })}}};
}

/// An If whose else branch holds `otherwise`.
std::string branching(const std::string& condition, const std::string& otherwise = "") {
  return fmt::format(R"(
    y_{0} = If({0}) <then_branch = t () => (float[1] a_{0}) {{ a_{0} = Neg(x) }},
                     else_branch = e () => (float[1] b_{0}) {{ {1} b_{0} = Abs(x) }}>
  )",
                     condition, otherwise);
}

TEST(CompleteSamples, GivesAsManyAsAskedForUnlessCancelled) {
  const Snapshot model = parse("g (float[2] x) => (float[2] y) { y = Neg(x) }");
  Progress progress;
  EXPECT_EQ(complete_samples(*model, {}, {}, 5, progress).size(), 5);
  progress.cancel();
  EXPECT_THROW(complete_samples(*model, {}, {}, 5, progress), Cancelled);
}

TEST(GeneratedSamples, DifferFromEachOtherAndRepeat) {
  for (const std::string type : {"float16[N, 4]", "float", "int64", "bool", "string[8]",
                                 "float[1, 3, 64, 64]", "uint8[1, 64, 64, 3]"}) {
    const std::string text = "g (" + type + " x) => () {}";
    const auto bytes = [&](size_t number) {
      return generated(text).at(number).arrays.at(0).second->data->read_all();
    };
    EXPECT_TRUE(bytes(0) != bytes(1)) << type;
    EXPECT_TRUE(bytes(1) == bytes(1)) << type;
  }
}

TEST(GeneratedSamples, IdsRangeOverTheirTable) {
  const auto ids = [](const std::string& nodes, const std::string& functions = "") {
    return values_taken(generated(R"(
      <ir_version: 10, opset_import: ["": 21, "com.microsoft": 1, "local": 1]>
      g (int64[64] ids, bool flag) => ()
      <int8[4, 1] levels = {1, 2, 3, 4}, float scale = {0.5}, int64 one = {1}> {)" +
                                  nodes + "}" + functions),
                        "ids");
  };
  const std::set<double> all{0, 1, 2, 3};
  EXPECT_EQ(ids(R"(table = DequantizeLinear(levels, scale)
                   flat = Flatten(ids)
                   y = Gather<axis = -2>(table, flat))"),
            all);
  EXPECT_EQ(ids("y = com.microsoft.GatherBlockQuantized(levels, ids, scale)"), all);
  EXPECT_EQ(
      ids(R"(y = Loop(one, flag, ids) <body = b (int64 i, bool go, int64[64] kept) => (go, kept) {
                     rows = Gather(levels, kept)
                   }>)"),
      all);
  EXPECT_EQ(ids("y = local.Embed(levels, ids)", R"(
                <domain: "local", opset_import: ["": 21]>
                Embed (table, indices) => (rows) { rows = Gather(table, indices) })"),
            all);
  EXPECT_THAT(ids(R"(shifted = Add(ids, one)
                     y = Gather(levels, shifted))"),
              ElementsAre(0, 1, 2));
}

TEST(GeneratedSamples, MasksHideOnePosition) {
  const Sample sample = generated(R"(
    g (float[3] x, int64[3] mask, float[3] keep_mask, float[3] added_mask, bool[3] pad_mask) => () {
      kept = Mul(x, keep_mask)
      scores = Add(x, added_mask)
    })")[0];
  EXPECT_THAT(values_in(sample, "mask"), ElementsAre(1, 1, 0));
  EXPECT_THAT(values_in(sample, "keep_mask"), ElementsAre(1, 1, 0));
  EXPECT_THAT(values_in(sample, "added_mask"), ElementsAre(0, 0, -10000));
  EXPECT_THAT(values_in(sample, "pad_mask"), ElementsAre(0, 0, 1));
}

TEST(GeneratedSamples, LengthsMatchTheirSignal) {
  const std::vector<Sample> samples = generated(R"(
    g (float[B, N] wave, float[T, B, 80] frames, int64[B] frames_len, int64[B] wave_lengths,
       float[3] scales) => () {})");
  EXPECT_THAT(values_in(samples[0], "wave_lengths"), ElementsAre(16000, 16000));
  EXPECT_THAT(values_in(samples[1], "wave_lengths"), ElementsAre(16000, 12000));
  EXPECT_EQ(values_in(samples[0], "frames_len")[0],
            array_named(samples[0].arrays, "frames")->dims[0]);
  EXPECT_THAT(values_taken(samples, "scales"), Each(::testing::Ge(1)));
}

TEST(GeneratedSamples, TakeEveryBranch) {
  const auto modes = [](const std::string& nodes) {
    return values_taken(generated("g (float[1] x, int64 mode) => () <int64 high = {16000}, "
                                  "int64 low = {3}> {" +
                                  nodes + "}"),
                        "mode");
  };
  const std::string is_high = "is_high = Equal(mode, high)\n";
  const std::string is_low = "is_low = Equal(low, mode)\n";
  EXPECT_THAT(modes(is_high + branching("is_high")), ElementsAre(8000, 16000));
  EXPECT_THAT(modes(is_high + is_low + branching("is_high") + branching("is_low")),
              ElementsAre(3, 16000));
  EXPECT_THAT(modes(is_high + branching("is_high", is_low + branching("is_low"))),
              ElementsAre(3, 8000, 16000));
  EXPECT_THAT(modes("above = Less(low, mode)" + branching("above")), ElementsAre(3, 4));
  EXPECT_THAT(modes("below = Less(mode, low)" + branching("below")), ElementsAre(2, 3));
  EXPECT_THAT(modes(is_high), ElementsAre(1));
}

TEST(GeneratedSamples, TryEachCombinationOfSwitchesAlsoBesideAGivenSample) {
  const std::string text =
      "g (float[1] x, bool p, bool q) => () { both = And(p, q)" + branching("both") + "}";
  std::set<std::pair<double, double>> tried;
  for (const Sample& sample : generated(text, {sample_of_ones("x", ElementType::float32, {1})})) {
    EXPECT_EQ(sample.name, "x.npy");
    tried.emplace(values_in(sample, "p")[0], values_in(sample, "q")[0]);
  }
  EXPECT_EQ(tried.size(), 4);
}

TEST(GeneratedSamples, StringsComeFromTheVocabulary) {
  const Sample sample = generated(R"(
    <ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 2]>
    g (string[32] x) => () {
      y = ai.onnx.ml.LabelEncoder<keys_strings = ["cat", "dog"], values_int64s = [1, 2]>(x)
    })")[0];
  const std::vector<std::string> words = string_items(*sample.arrays.at(0).second);
  EXPECT_THAT(std::set(words.begin(), words.end()), ElementsAre("cat", "dog"));
}

TEST(GeneratedSamples, ADecodersSizesAddUpForEachSample) {
  const std::string text = R"(g (int64[batch, sequence] ids, int64[batch, total_sequence] mask,
                                 float[batch, past, 2] cache) => () {})";
  const Snapshot model = parse(text);
  EXPECT_EQ(sizes_to_try(*model, {{"sequence", 3}}, {})[0],
            (InputSizes{{"batch", 2}, {"past", 16}, {"sequence", 3}, {"total_sequence", 19}}));
  const std::vector<Sample> samples =
      generated(text, {sample_of_ones("ids", ElementType::int64, {1, 5}),
                       sample_of_ones("ids", ElementType::int64, {3, 7})});
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(sizes_of(*model, samples[1]),
            (InputSizes{{"batch", 3}, {"past", 0}, {"sequence", 7}, {"total_sequence", 7}}));
  EXPECT_EQ(sizes_to_try(*model, {}, samples).size(), 1);
}

TEST(GeneratedSamples, AStreamingModelIsTriedWithShortFrames) {
  const Snapshot model = parse("g (float[?, ?] x, float[2, ?, 128] state, int64 sr) => () {}");
  EXPECT_THAT(sizes_to_try(*model, {}, {}),
              ::testing::Contains(InputSizes{{"state[1]", 2}, {"x[0]", 2}, {"x[1]", 512}}));
}

TEST(GeneratedSamples, NameTheInputThatCannotBeMade) {
  EXPECT_THAT(error_of([] { generated("g (float[65536, 65536] x) => () {}"); }),
              ::testing::HasSubstr("\"x\" is too large"));
  EXPECT_THAT(error_of([] { generated("g (seq(float[2]) x) => () {}"); }),
              ::testing::HasSubstr("no sample can be made for the input \"x\""));
}

}  // namespace
}  // namespace tare::testing
