#include "core/io/read/reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/varint.h"
#include "core/ir/queries.h"
#include "tests/support/passes.h"
#include "tests/support/random_model.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using namespace std::string_literals;

std::string proto_model(const std::string& graph, const std::string& rest = "") {
  return encode_proto_text("ir_version: 10 opset_import { version: 21 } graph { " + graph + " } " +
                           rest);
}

std::string field(uint32_t number, const std::string& content) {
  std::string bytes;
  append_varint(bytes, number << 3 | 2);
  append_varint(bytes, content.size());
  return bytes + content;
}

std::string refusal(const std::string& bytes) {
  return error_of([&] { load_bytes(bytes); });
}

void expect_round_trip(const std::string& bytes) {
  const std::string saved = saved_bytes(load_bytes(bytes));
  EXPECT_EQ(dump(saved), dump(bytes));
  EXPECT_LE(saved.size(), bytes.size());
}

TEST(Reader, RandomModelsRoundTripFieldForField) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    expect_round_trip(encode_text(random_model_text(seed)));
  }
}

TEST(Reader, EveryPlaceThatHoldsATensorOrANoteRoundTrips) {
  const std::string tensor =
      "{ data_type: 1 dims: 1 float_data: 2 doc_string: 'd' metadata_props { key: 'k' } }";
  const std::string sparse =
      "{ values { name: 's' data_type: 1 dims: 1 float_data: 1 } indices { data_type: 7 dims: 1 "
      "int64_data: 3 } dims: 9 }";
  expect_round_trip(proto_model(
      "name: '' doc_string: 'g' metadata_props { key: 'a' value: '' } sparse_initializer " +
          sparse +
          " initializer { name: 'w' data_type: 8 dims: 2 string_data: '' string_data: 'b' "
          "data_location: DEFAULT }"
          " node { op_type: 'Odd' domain: 'x' name: '' overload: 'o' input: 's' input: '' output: "
          "'y'"
          "  attribute { name: 'a' type: TENSORS tensors " +
          tensor + " tensors " + tensor +
          " }"
          "  attribute { name: 'b' type: SPARSE_TENSORS sparse_tensors " +
          sparse +
          " }"
          "  attribute { name: 'c' type: INT i: -1 f: 0 s: '' } attribute { name: 'd' type: INT } "
          "attribute { name: 'e' f: 1 }"
          "  attribute { name: 'f' type: TYPE_PROTO tp { sequence_type { elem_type { tensor_type { "
          "elem_type: 1 } } } } }"
          "  attribute { name: 'g' type: GRAPHS graphs { name: 'one' } graphs { initializer { "
          "name: 'i' data_type: 1 dims: 0 } } }"
          "  device_configurations { configuration_id: 'c' } }"
          " output { name: 'y' type { denotation: 'TENSOR' tensor_type { shape { dim { denotation: "
          "'DATA_BATCH' } } } } }"
          " value_info { name: 'nowhere' } quantization_annotation { tensor_name: 'y' "
          "quant_parameter_tensor_names { key: 'SCALE_TENSOR' value: 'w' } }",
      "producer_name: '' model_version: 0 configuration { name: 'c' } training_info { algorithm { "
      "output { name: 'w' } }"
      " update_binding { key: 'w' value: 'w' } } functions { name: 'F' domain: 'x' attribute: 'n' "
      "input: 'a' output: 'a'"
      " attribute_proto { name: 't' type: TENSOR t " +
          tensor + " } value_info { name: 'a' } }"));
}

TEST(Reader, UnknownFieldsAreKept) {
  const std::string unknown = field(99, "later") + "\xA3\x06\x08\x01\xA4\x06"s;
  const std::string node = field(2, "y") + field(4, "Odd") + unknown;
  expect_round_trip(proto_model("") + unknown + field(7, field(1, node) + unknown));
}

TEST(Reader, TakesAnyLegalEncoding) {
  // Packed dims, one unpacked float, two packed parts, a padded integer, and a graph in two parts.
  const std::string tensor = field(1, "\x01\x03") + "\x10\x81\x00"s + field(8, "w") + '\x25' +
                             counting_floats(1) + field(4, counting_floats(1, 1)) +
                             field(4, counting_floats(1, 2));
  const std::string bytes = proto_model("output { name: 'w' }") + field(7, field(5, tensor));
  EXPECT_EQ(weight_data(load_bytes(bytes), "w"), counting_floats(3));
  expect_round_trip(bytes);
}

TEST(Reader, TypedFieldsGiveTheBytesOfRawData) {
  const auto data = [](const std::string& tensor) {
    return weight_data(load_bytes(proto_model("initializer { name: 'w' " + tensor + " }")), "w");
  };
  EXPECT_EQ(data("data_type: 3 dims: 2 int32_data: [-1, 5]"), "\xff\x05");
  EXPECT_EQ(data("data_type: 10 dims: 1 int32_data: 15360"), "\x00\x3c"s);
  EXPECT_EQ(data("data_type: 9 dims: 2 int32_data: [0, 256]"), "\x00\x01"s);
  EXPECT_EQ(data("data_type: 12 dims: 1 uint64_data: 4294967295"), "\xff\xff\xff\xff");
  EXPECT_EQ(data("data_type: 22 dims: 3 int32_data: [33, 3]"), "\x21\x03");
  EXPECT_EQ(data("data_type: 25 dims: 5 int32_data: [228, 1]"), "\xe4\x01");
  EXPECT_EQ(data("data_type: 14 dims: 1 float_data: [0, 1]"), counting_floats(2));
}

TEST(Reader, ALongTypedFieldCanBeReadFromAnyOffset) {
  std::string numbers;
  std::vector<int64_t> expected;
  for (int64_t i = 0; i < 10'000; ++i)
    numbers += fmt::format(" int64_data: {}", expected.emplace_back(i * i - 500));
  const Snapshot model =
      load_bytes(proto_model("initializer { name: 'w' data_type: 7 dims: 10000" + numbers + " }"));
  std::vector<int64_t> part(5000);
  stored_tensor(*model, value_named(*model, "w"))
      ->data->read(4000 * sizeof(int64_t), std::as_writable_bytes(std::span(part)));
  EXPECT_TRUE(std::equal(part.begin(), part.end(), expected.begin() + 4000));
}

TEST(Reader, LeavesLargeWeightsOnDisk) {
  const TempFolder folder;
  write_file(folder / "m.onnx",
             encode_text(
                 "g () => (float[512,512] a) <float[512,512] a = {1}, float[512,512] b = {2}> {}"));
  EXPECT_LT(open_model(folder / "m.onnx")->origin().file->bytes_read(), 20'000);
}

TEST(Reader, SortsNodesCountingWhatSubgraphsRead) {
  const Snapshot model = parse(R"(g (float x, bool c) => (float y) {
      y = If(c) <then_branch = t () => (float a) { a = Neg(late) }, else_branch = e () => (float b) { b = Abs(x) }>
      late = Exp(early)
      early = Relu(x) })");
  EXPECT_EQ(sketch(*model),
            "early = Relu(x); late = Exp(early); y = If(c){a = Neg(late)}{b = Abs(x)}");
}

TEST(Reader, AnInnerNameShadowsAnOuterOne) {
  const Snapshot model = parse(R"(g (bool c) => (float y) <float w = {1}> {
      y = If(c) <then_branch = t () => (float a) <float w = {2}> { a = Neg(w) }, else_branch = e () => (float b) { b = Abs(w) }> })");
  const auto read_by = [&](const char* output) {
    return model->value(model->node(model->value(value_named(*model, output)).producer).input(0));
  };
  EXPECT_NE(read_by("a").graph, main_graph);
  EXPECT_EQ(read_by("b").graph, main_graph);
}

TEST(Reader, WarnsOfWhatIsNewerAndKeepsIt) {
  const std::string bytes = encode_proto_text(
      "ir_version: 99 opset_import { version: 21 } graph { initializer { name: 'a' data_type: 77 "
      "dims: 9 raw_data: 'xy' }"
      " initializer { name: 'b' data_type: 77 dims: 9 int32_data: 4 } }");
  EXPECT_THAT(load_bytes(bytes)->origin().warnings,
              ElementsAre(HasSubstr("IR version 99"), HasSubstr("Element type 77")));
  expect_round_trip(bytes);
}

TEST(Reader, NamesOtherFormats) {
  const std::vector<std::pair<std::string, const char*>> files{
      {"", "empty"},
      {"version https://git-lfs.github.com/spec/v1\n", "LFS"},
      {"\xEF\xBB\xBF\r\n<HTML>", "web page"},
      {"PK\x03\x04....", "PyTorch"},
      {"\x08\x01\0\0\0\0\0\0{\"a\""s, "safetensors"},
      {"GGUF\x03", "GGUF"},
      {"\x1c\0\0\0TFL3"s, "TFLite"},
      {"\x14\0\0\0ORTM"s, ".ort"},
      {"Entry not found", "text file"}};
  for (const auto& [bytes, word] : files) EXPECT_THAT(refusal(bytes), HasSubstr(word));
}

TEST(Reader, RefusesEveryTruncation) {
  const std::string whole = saved_bytes(parse(random_model_text(1)));
  // Only a cut between the closing opset imports leaves a well-formed model.
  for (size_t length = 3; length + 30 < whole.size(); length += 97) {
    EXPECT_THAT(refusal(whole.substr(0, length)), HasSubstr("truncated")) << length;
  }
}

TEST(Reader, NamesWhatIsWrongWithAGraph) {
  EXPECT_THAT(refusal(encode_text("g (float x) => (float y) { y = Add(x, b) b = Neg(y) }")),
              HasSubstr("cycle"));
  EXPECT_THAT(refusal(encode_text("g (float x) => (float y) { y = Neg(y) }")), HasSubstr("cycle"));
  EXPECT_THAT(refusal(encode_text("g (float x) => (float y) { y = Neg(z) }")),
              HasSubstr("\"z\", which is undefined"));
  EXPECT_THAT(refusal(encode_text("g (float x) => (float y) { y = Neg(x) y = Abs(x) }")),
              HasSubstr("\"y\" is defined twice"));
  EXPECT_THAT(
      refusal(proto_model("initializer { name: 'w' data_type: 1 dims: 2 raw_data: 'abcd' }")),
      HasSubstr("\"w\" holds 4 bytes, but float32 2 needs 8"));
  EXPECT_THAT(
      refusal(proto_model("initializer { name: 'w' data_type: 1 dims: [4294967296, 4294967296] }")),
      HasSubstr("impossible shape"));
}

TEST(Reader, RefusesEndlessNesting) {
  std::string graph;
  for (int depth = 0; depth < 500; ++depth) graph = field(1, field(5, field(6, graph)));
  EXPECT_THAT(refusal(proto_model("") + field(7, graph)), HasSubstr("nested"));
}

TEST(Reader, SurvivesDamageAnywhere) {
  const std::string whole =
      encode_text(R"(g (float[n] x, bool c) => (float y) <int64[2] w = {1, 2}> {
      y = If(c) <then_branch = t () => (float a) { a = Elu<alpha = 1.0>(x) }, else_branch = e () => (float b) { b = Abs(w) }> })");
  size_t refused = 0;
  for (size_t place = 0; place < whole.size(); ++place) {
    for (const char flip : {'\x01', '\x10', '\x80'}) {
      std::string damaged = whole;
      damaged[place] = static_cast<char>(damaged[place] ^ flip);
      if (refusal(damaged) != "no error") {
        ++refused;
        continue;
      }
      EXPECT_EQ(load_bytes(saved_bytes(load_bytes(damaged)))->node_count(),
                load_bytes(damaged)->node_count());
    }
  }
  EXPECT_GT(refused, whole.size());
}

}  // namespace
}  // namespace tare::testing
