// Models that claim or multiply to absurd sizes, through the real program under caps on memory and
// processor time.
#include "core/ir/limits.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/base/varint.h"
#include "tests/support/capped_run.h"
#include "tests/support/generated_models.h"
#include "tests/support/models.h"

namespace tare::testing {
namespace {

class Limits : public ::testing::Test {
 protected:
  static std::string field(uint32_t number, const std::string& content) {
    std::string bytes;
    append_varint(bytes, number << 3 | 2);
    append_varint(bytes, content.size());
    return bytes + content;
  }

  static std::string times(size_t count, std::string_view text) {
    std::string all;
    all.reserve(count * text.size());
    while (count-- > 0) all += text;
    return all;
  }

  /// A model around an encoded graph.
  static std::string around(const std::string& graph) {
    return encode_proto_text("ir_version: 10 opset_import { version: 21 }") + field(7, graph);
  }

  static std::string with_graph(const std::string& text) {
    return encode_proto_text("ir_version: 10 opset_import { version: 21 } graph {" + text + "}");
  }

  /// f0 calls f1 this often, which calls f2, and so on.
  static std::string calls_within_calls(int depth, int calls) {
    std::string text = R"(<ir_version: 10, opset_import: ["": 21, "l": 1]>
                          g (float[2] x) => (float[2] y) { y = l.f0(x) })";
    for (int level = 0; level < depth; ++level) {
      text += fmt::format(R"(<domain: "l", opset_import: ["": 21, "l": 1]> f{} (v0) => (v{}) {{)",
                          level, calls);
      const std::string op = level + 1 < depth ? fmt::format("l.f{}", level + 1) : "Neg";
      for (int call = 0; call < calls; ++call)
        text += fmt::format(" v{} = {}(v{})", call + 1, op, call);
      text += "}\n";
    }
    return encode_text(text);
  }

  void expect_refusal(const std::string& bytes, const std::string& cause) {
    write_file(model_, bytes);
    const ProgramRun run = run_tare_capped({"optimize", model_, "-o", out_});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.error, ::testing::HasSubstr(cause));
    EXPECT_THAT(folder_.names(), ::testing::ElementsAre("model.onnx"));
  }

  std::string succeed(const std::vector<std::string>& arguments) {
    const ProgramRun run = run_tare_capped(arguments);
    EXPECT_EQ(run.status, 0) << ::testing::PrintToString(arguments) << run.error;
    return run.out;
  }

  void expect_every_command_to_cope(const std::string& bytes) {
    write_file(model_, bytes);
    succeed({"inspect", model_, "--html", folder_ / "report.html"});
    for (const char* preset : {"smallest", "fp16", "int8", "int4"})
      succeed({"optimize", model_, "-o", out_, "--preset", preset});
    succeed({"diff", model_, model_});
    EXPECT_LT(std::filesystem::file_size(out_), bytes.size() + 1000);
  }

  TempFolder folder_;
  std::string model_ = folder_ / "model.onnx";
  std::string out_ = folder_ / "out.onnx";
};

TEST_F(Limits, TooManyNodesAreRefusedBeforeAnyIsBuilt) {
  const std::string half = times(limits::nodes / 2, field(1, ""));
  expect_refusal(around(half + field(1, field(5, field(6, half)))), "more than 4,000,000 nodes");
}

TEST_F(Limits, TooManyAttributesAreRefusedBeforeAnyIsBuilt) {
  expect_refusal(around(field(1, times(limits::other_records, field(5, "")))),
                 "more than 20,000,000 attributes");
}

TEST_F(Limits, DeepNestingIsRefused) {
  std::string graph;
  std::string type;
  for (int depth = 0; depth < 2000; ++depth) {
    graph = field(1, field(5, field(6, graph)));
    type = field(4, field(1, type));
  }
  expect_refusal(around(graph), "nested more than 200 deep");
  expect_refusal(around(times(100'000, "\xA3\x06")), "nested more than 200 deep");
  expect_refusal(around(field(11, field(2, type))), "a type is nested more than 100 deep");
}

TEST_F(Limits, RankIsLimitedWhereverAShapeIsStated) {
  const auto tensor = [](size_t rank) {
    return with_graph("initializer { name: 'w' data_type: 1 float_data: 1 " +
                      times(rank, "dims: 1 ") + "} output { name: 'w' }");
  };
  const std::string cause = "more than 64 dimensions";
  expect_refusal(tensor(65), cause);
  expect_refusal(around(field(5, field(1, times(40'000'000, "\1")))), cause);
  expect_refusal(with_graph("sparse_initializer {" + times(65, "dims: 1 ") + "}"), cause);
  expect_refusal(with_graph("input { name: 'x' type { tensor_type { shape {" + times(65, "dim {}") +
                            "} } } }"),
                 cause);
  expect_every_command_to_cope(tensor(64));
}

TEST_F(Limits, ADeclaredSizeAllocatesNothing) {
  const std::string tensor = "initializer { name: 'w' data_type: 1 raw_data: 'abcd' dims: ";
  expect_refusal(with_graph(tensor + "[1000000, 1000000] }"), "needs 4,000,000,000,000");
  expect_refusal(with_graph(tensor + "[4294967296, 4294967296, 1] }"), "impossible shape");
  expect_refusal(with_graph(tensor + "[-1, -1] }"), "impossible shape");
  expect_refusal(with_graph("initializer { name: 'w' data_type: 8 dims: 1000000000000 }"),
                 "holds 0 strings");
  expect_refusal(with_graph("sparse_initializer { dims: [4294967296, 4294967296] }"),
                 "impossible shape");
  expect_refusal(around("") + "\x32\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01", "it is truncated");
}

TEST_F(Limits, AVastSparseTensorStaysSparse) {
  expect_every_command_to_cope(with_graph(R"(name: 'g'
    sparse_initializer { dims: [1000000, 1000000]
      values { name: 's' data_type: 1 dims: 1 float_data: 1 }
      indices { data_type: 7 dims: 1 int64_data: 5 } }
    node { op_type: 'MatMul' input: ['s', 's'] output: 'y' } output { name: 'y' })"));
}

TEST_F(Limits, VastConstantsAreNotComputed) {
  expect_every_command_to_cope(encode_text(R"(
    g (int64[1000000000000] list) => (float a, float b, float c, int64 d, float e, float f)
      <int64[2] vast = {100000000, 100000000}, float[1,1] one = {1}, int64 zero = {0},
       int64 step = {1}, int64 far = {4000000000000000000}> {
      filled = ConstantOfShape(vast) a = ReduceSum<keepdims = 0>(filled)
      wide = Expand(one, vast) b = ReduceSum<keepdims = 0>(wide)
      tiled = Tile(one, vast) c = ReduceSum<keepdims = 0>(tiled)
      counted = Range(zero, far, step) d = ReduceSum<keepdims = 0>(counted)
      ranked = ConstantOfShape(list) e = ReduceSum<keepdims = 0>(ranked)
      spread = Expand(one, list) f = ReduceSum<keepdims = 0>(spread) })"));
}

TEST_F(Limits, AShapeOfVastDeclaredLengthIsNotBuilt) {
  for (const std::string node : {"ConstantOfShape(l)", "Expand(x, l)", "Reshape(x, l)",
                                 "Col2Im(x, l, l)", "AffineGrid(x, l)", "Resize(x, , , l)"}) {
    write_file(model_,
               encode_text("g (float[1,2,3] x, int64[1000000000000] l) => (float y) { y = " + node +
                           " }"));
    succeed({"optimize", model_, "--dry-run"});
  }
}

TEST_F(Limits, NoSampleIsMadeUnlessAllFit) {
  write_file(model_, encode_text(R"(g (float[200000000] a, float[200000000] b) => (float[?] y) {
                                      y = Add(a, b) })"));
  const ProgramRun run = run_tare_capped({"verify", model_, model_});
  EXPECT_THAT(run.out + run.error, ::testing::HasSubstr("\"b\" is too large to make a sample of"));
}

TEST_F(Limits, SumsOfDeclaredSizesDoNotWrapAround) {
  // Each value takes 2^59 bytes, so 32 of them make exactly 2^64.
  std::string text = "g (double[268435456,268435456] v0) => (double[?,?] v32) {";
  for (int i = 0; i < 32; ++i) text += fmt::format(" v{} = Sin(v{})", i + 1, i);
  write_file(model_, encode_text(text + "}"));
  const auto report = nlohmann::json::parse(succeed({"inspect", model_, "--json"}));
  EXPECT_EQ(report["estimate"]["activation_bytes"], UINT64_MAX);
}

TEST_F(Limits, CallsThatMultiplyAreNotInlined) {
  expect_every_command_to_cope(calls_within_calls(30, 4));
  EXPECT_THAT(succeed({"optimize", model_, "--dry-run", "--only", "inline"}),
              ::testing::HasSubstr("too many nodes"));
}

TEST_F(Limits, ALongChainOfCallsDoesNotExhaustTheStack) {
  expect_every_command_to_cope(calls_within_calls(30'000, 1));
}

TEST_F(Limits, ANameOfCountlessScopesDoesNotExhaustTheStack) {
  expect_every_command_to_cope(with_graph(fmt::format(
      "input {{ name: 'x' }} node {{ name: '{0}/Neg' op_type: 'Neg' input: 'x' output: 'y' }} "
      "node {{ name: '{0}/Abs' op_type: 'Abs' input: 'y' output: 'z' }} output {{ name: 'z' }}",
      times(200'000, "/a"))));
}

TEST_F(Limits, AModelMayBeLargerThanTheMemoryAllowed) {
  write_large_model(model_, 8);
  const ProgramRun run = run_tare_capped({"optimize", model_, "-o", out_}, {.memory_mib = 48});
  EXPECT_EQ(run.status, 0) << run.error;
  EXPECT_EQ(std::filesystem::file_size(out_ + ".data"), 5 * (16 << 20));
}

}  // namespace
}  // namespace tare::testing
