#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

std::string pair_model(const std::string& nodes, int version = 21,
                       const std::string& shape = "?,?,?,?") {
  return opset(version) + "g (float[n,2,6,6] x, float[n,2,6,6] z) => (float[" + shape + R"(] y)
      <int64[8] border = {0, 0, 1, 1, 0, 0, 1, 0}, int64[8] deep = {0, 1, 0, 0, 0, 0, 0, 0},
       float low = {-0.5}, float high = {0.25}, float least = {-inf}, int64[1] zero = {0}, int64[1] one = {1},
       int64[1] two = {2}, int64[1] three = {3}, int64[1] last = {-1}, int64[1] end = {9223372036854775807},
       int64[1] front = {-99}> {)" +
         nodes + "}";
}

std::string after_pairs(const std::string& nodes, int version = 21) {
  return operators_after("pairs", pair_model(nodes, version));
}

TEST(Pairs, PadJoinsPooling) {
  const std::string zeros = "p = Pad(x, border)";
  EXPECT_EQ(after_pairs(zeros + "y = AveragePool<kernel_shape = [3, 3], strides = [2, 2]>(p)", 18),
            "AveragePool");
  EXPECT_EQ(after_pairs(zeros + "y = AveragePool<kernel_shape = [3, 3]>(p)", 19),
            "Pad AveragePool");
  EXPECT_EQ(after_pairs(zeros + "y = AveragePool<kernel_shape = [3, 3], pads = [1, 0, 0, 1], "
                                "count_include_pad = 1>(p)",
                        18),
            "AveragePool");
  EXPECT_EQ(after_pairs("p = Pad(x, border, least)  y = MaxPool<kernel_shape = [2, 2]>(p)"),
            "MaxPool");
  EXPECT_EQ(after_pairs("r = Relu(x)  p = Pad(r, border)  y = MaxPool<kernel_shape = [2, 2]>(p)"),
            "Relu MaxPool");
}

TEST(Pairs, PadStaysWherePoolingWouldPadOtherwise) {
  const std::string zeros = "p = Pad(x, border)";
  EXPECT_EQ(after_pairs(zeros + "y = MaxPool<kernel_shape = [2, 2]>(p)"), "Pad MaxPool");
  for (const std::string attributes :
       {"kernel_shape = [3, 3], pads = [1, 0, 0, 0]", "kernel_shape = [1, 1]",
        "kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1",
        "kernel_shape = [3, 3], auto_pad = \"SAME_UPPER\""})
    EXPECT_EQ(after_pairs(fmt::format("{} y = AveragePool<{}>(p)", zeros, attributes), 18),
              "Pad AveragePool");
  for (const std::string pad :
       {"p = Pad(x, deep)", "p = Pad(x, border, low)", "p = Pad<mode = \"edge\">(x, border)"})
    EXPECT_EQ(after_pairs(pad + "y = AveragePool<kernel_shape = [3, 3]>(p)", 18),
              "Pad AveragePool");
}

TEST(Pairs, ConcatsAlongOneAxisAreOne) {
  EXPECT_EQ(
      after_pairs(
          "a = Concat<axis = -1>(x, z)  b = Concat<axis = 3>(z, z)  y = Concat<axis = 3>(a, x, b)"),
      "Concat");
  EXPECT_EQ(
      after_pairs(
          "a = Concat<axis = 2>(x, z)  b = Concat<axis = 2>(z, z)  y = Concat<axis = 3>(a, b)"),
      "Concat Concat Concat");
}

TEST(Pairs, AReductionKeepsOrDropsItsAxes) {
  EXPECT_EQ(after_pairs("r = ReduceSum<keepdims = 0>(x, last)  y = Unsqueeze(r, three)"),
            "ReduceSum");
  EXPECT_EQ(
      after_pairs("r = ReduceMean<keepdims = 0, axes = [1, 2]>(x)  y = Unsqueeze<axes = [2, 1]>(r)",
                  11),
      "ReduceMean");
  EXPECT_EQ(operators_after("pairs",
                            pair_model("r = ReduceMax(x, two)  y = Squeeze(r, two)", 21, "?,?,?")),
            "ReduceMax");
  EXPECT_EQ(
      after_pairs(
          "r = ArgMax<keepdims = 0, axis = 1>(x)  u = Unsqueeze(r, one)  y = Cast<to = 1>(u)"),
      "ArgMax Cast");
  EXPECT_EQ(after_pairs("r = ReduceSum<keepdims = 0>(x, two)  y = Unsqueeze(r, three)"),
            "ReduceSum Unsqueeze");
}

TEST(Pairs, ReluAndClipAreOneClip) {
  EXPECT_EQ(after_pairs("r = Relu(x)  y = Clip(r, low, high)"), "Clip");
  EXPECT_EQ(after_pairs("c = Clip(x, low, high)  y = Relu(c)"), "Clip");
  EXPECT_EQ(after_pairs("c = Clip(x, high)  d = Clip(c, , low)  y = Add(d, z)"), "Clip Add");
  EXPECT_EQ(after_pairs("r = Relu(x)  y = Clip<max = 0.5>(r)", 10), "Clip");
  EXPECT_EQ(after_pairs("m = ReduceMax<keepdims = 0>(z)  r = Relu(x)  y = Clip(r, low, m)"),
            "ReduceMax Relu Clip");
  EXPECT_EQ(after_pairs("r = Relu(x)  c = Clip(r, high, low)  y = Add(c, z)"), "Relu Clip Add");
}

TEST(Pairs, LogOfSoftmaxIsLogSoftmax) {
  EXPECT_EQ(after_pairs("p = Softmax<axis = 1>(x)  y = Log(p)"), "LogSoftmax");
  EXPECT_EQ(after_pairs("p = Softmax(x)  y = Log(p)", 11), "LogSoftmax");
  EXPECT_EQ(after_pairs("p = Softmax(x)  l = Log(p)  y = Mul(p, l)"), "Softmax Log Mul");
}

TEST(Pairs, WhereNeedsNoNot) {
  const std::string negated = "c = Less(x, z)  no = Not(c)  a = Where(no, x, low)";
  EXPECT_EQ(after_pairs(negated + "y = Where(no, high, a)"), "Less Where Where");
  EXPECT_EQ(after_pairs(negated + "f = Cast<to = 1>(no)  y = Add(a, f)"),
            "Less Not Where Cast Add");
}

TEST(Pairs, RepeatsGo) {
  EXPECT_EQ(after_pairs("a = Relu(x)  b = Relu(a)  c = Abs(b)  y = Abs(c)"), "Relu Abs");
  EXPECT_EQ(after_pairs("a = Neg(x)  b = Neg(a)  y = Exp(b)"), "Exp");
  EXPECT_EQ(after_pairs("a = Tanh(x)  y = Tanh(a)"), "Tanh Tanh");
}

TEST(Pairs, SlicesWithStepsAreOne) {
  const std::string rows = "rows = Slice(x, one, end, two, two)";
  EXPECT_EQ(after_pairs(rows + "y = Slice(rows, zero, end, three, two)"), "Slice");
  EXPECT_EQ(after_pairs(rows + "y = Slice(rows, zero, end, two, two)"), "Slice");
  EXPECT_EQ(
      after_pairs("rows = Slice(x, zero, end, two, two)  y = Slice(rows, last, front, two, last)"),
      "Slice");
  EXPECT_EQ(after_pairs(
                "some = Slice(x, zero, end, zero, two)  y = Slice(some, zero, three, zero, three)"),
            "Slice");
  EXPECT_EQ(after_pairs("some = Slice(x, zero, end, zero, two)  y = Slice(some, last, end, zero)"),
            "Slice Slice");
}

TEST(Pairs, ASliceGoesIntoAllItsReadersOrNone) {
  const std::string parts = R"(
      [a_name_as_long_as_those_of_exporters_which_pays_for_the_new_lists_of_starts_and_ends] rows = Slice(x, one, end, two, two)
      even = Slice(rows, zero, end, three, two)
      odd = Slice(rows, one, end, three, two) )";
  EXPECT_EQ(after_pairs(parts + "y = Sub(even, odd)"), "Slice Slice Sub");
  EXPECT_EQ(after_pairs(parts + "y = Concat<axis = 3>(even, odd, rows)"),
            "Slice Slice Slice Concat");
}

std::string sequence_model(const std::string& nodes, int version = 21) {
  return opset(version) + R"(g (float[n,7] x, int64 fed) => (float[?,?] y)
      <int64 zero = {0}, int64 one = {1}, int64 last = {-1}, int64 three = {3}, int64[2] lengths = {2, 5}> {)" +
         nodes + "}";
}

TEST(Sequences, ConstantReadsBecomeASplit) {
  const std::string reads =
      "a = SequenceAt(parts, zero)  b = SequenceAt(parts, last)  y = Concat<axis = 1>(b, a)";
  for (const int version : {11, 21}) {
    for (const std::string split : {"three", "lengths"}) {
      const std::string nodes =
          fmt::format("parts = SplitToSequence<axis = 1>(x, {}) {}", split, reads);
      EXPECT_EQ(operators_after("sequences", sequence_model(nodes, version)), "Split Concat");
    }
  }
  EXPECT_EQ(operators_after("sequences", sequence_model(R"(
                parts = SplitToSequence<axis = 1>(x, lengths)
                a = SequenceAt(parts, one)
                b = SequenceAt(parts, last)
                y = Mul(a, b))")),
            "Split Mul");
}

TEST(Sequences, PartsWithoutTheAxisAreGathered) {
  EXPECT_EQ(
      operators_after("sequences", R"(g (float[n,3,2] x) => (float[3,2] y) <int64 last = {-1}> {
                parts = SplitToSequence<keepdims = 0>(x)
                y = SequenceAt(parts, last)
              })"),
      "Gather");
}

TEST(Sequences, ListedItemsAreReadDirectly) {
  const std::string list =
      "r = Relu(x)  first = SequenceConstruct(x)  both = SequenceInsert(first, r)";
  EXPECT_EQ(operators_after("sequences",
                            sequence_model(list + "a = SequenceAt(both, last)  y = Sub(a, x)")),
            "Relu Sub");
  EXPECT_EQ(
      operators_after("sequences", sequence_model(list + "y = ConcatFromSequence<axis = 1>(both)")),
      "Relu Concat");
}

TEST(Sequences, StayWherePositionsOrLengthsAreNotKnown) {
  const auto outcome = [](const std::string& nodes) {
    return run_passes(parse(sequence_model(nodes)), "sequences");
  };
  for (const std::string position : {"fed", "three"}) {
    EXPECT_EQ(
        operators(*outcome("parts = SplitToSequence<axis = 1>(x, lengths)  y = SequenceAt(parts, " +
                           position + ")")
                       .model),
        "SplitToSequence SequenceAt");
  }
  EXPECT_THAT(skips(outcome("parts = SplitToSequence(x, three)  y = SequenceAt(parts, zero)")),
              HasSubstr("not known"));
}

TEST(ZeroStates, GoWithWhatComputedThem) {
  const auto after_states = [](const std::string& fill, const std::string& states) {
    return operators_after("zero-states",
                           R"(g (float[t,n,3] x, float[1,n,2] fed) => (float[1,n,2] y)
        <float[1,8,3] w = {1}, float[1,8,2] r = {2}, int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}> {
          batch = Shape<start = 1, end = 2>(x)
          shape = Concat<axis = 0>(two, batch, two)
          filled = ConstantOfShape<value = float[1] {)" +
                               fill + R"(}>(shape)
          state = Slice(filled, zero, one)
          "", y = LSTM<hidden_size = 2>(x, w, r, "", "", )" +
                               states + ")}");
  };
  EXPECT_EQ(after_states("0", "state, state"), "LSTM");
  EXPECT_EQ(after_states("0", "state, fed"), "LSTM");
  EXPECT_EQ(after_states("1", "state, state"), "Shape Concat ConstantOfShape Slice LSTM");
}

TEST(SizeLists, PyTorchsPadsAreOneConcat) {
  EXPECT_EQ(operators_after("size-lists", R"(g (float[n,m] x) => (float[?,?] y)
      <int64[1] one = {1}, int64[2] none = {0, 0}, int64[2] by_two = {-1, 2}, int64[1] last = {-1},
       int64[1] front = {-99}, int64[1] zero = {0}> {
        rows = Shape<end = 1>(x)
        given = Concat<axis = 0>(one, rows, none)
        pairs = Reshape(given, by_two)
        reversed = Slice(pairs, last, front, zero, last)
        sides = Transpose(reversed)
        pads = Reshape(sides, last)
        y = Pad(x, pads)
      })"),
            "Shape Concat Pad");
}

}  // namespace
}  // namespace tare::testing
