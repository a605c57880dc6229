#include "core/analysis/size/duplicates.h"

#include <gmock/gmock.h>

#include "core/tensor/hashing.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> duplicate_names(const Snapshot& model) {
  Progress progress;
  std::vector<std::string> groups;
  for (const DuplicateGroup& group : find_duplicates(*model, progress)) {
    groups.emplace_back();
    for (const ValueId copy : group.copies) groups.back() += model->value(copy).name;
  }
  return groups;
}

TEST(Duplicates, NeedTheSameTypeShapeAndBits) {
  EXPECT_THAT(duplicate_names(load_bytes(
                  encode_proto_text(R"(ir_version: 10 opset_import { version: 21 } graph {
      initializer { name: 'a' data_type: 1 float_data: 0 }      initializer { name: 'b' data_type: 1 raw_data: '\0\0\0\0' }
      initializer { name: 'c' data_type: 1 float_data: -0.0 }   initializer { name: 'd' data_type: 6 int32_data: 0 }
      initializer { name: 'e' data_type: 1 dims: 1 float_data: 0 }
      initializer { name: 'f' data_type: 11 double_data: nan }  initializer { name: 'g' data_type: 11 double_data: nan }
      initializer { name: 'h' data_type: 8 dims: 2 string_data: ['ab', 'c'] }
      initializer { name: 'i' data_type: 8 dims: 2 string_data: ['a', 'bc'] } })"))),
              ElementsAre("fg", "ab"));
}

TEST(Duplicates, AreAllFoundAmongTensorsThatOnlyAFullReadingTellsApart) {
  const TempFolder folder;
  constexpr size_t count = 60;
  constexpr size_t floats = 4096;
  std::string data;
  std::vector<StoredWeight> weights;
  for (size_t i = 0; i < count; ++i) {
    weights.push_back({"w.bin", data.size(), floats});
    data += counting_floats(floats).replace(1000, 1, 1, static_cast<char>(i % 58));
  }
  write_file(folder / "w.bin", data);
  write_external_model(folder / "m.onnx", weights);
  const Snapshot model = open_model(folder / "m.onnx");
  const SourceFile& file = *model->origin().data_files[0].file;
  EXPECT_THAT(duplicate_names(model), ElementsAre("w0w58", "w1w59"));
  EXPECT_LT(file.bytes_read(), 3 * data.size());
  const uint64_t first_time = file.bytes_read();
  EXPECT_THAT(duplicate_names(model), ElementsAre("w0w58", "w1w59"));
  EXPECT_EQ(file.bytes_read(), first_time);
}

TEST(Duplicates, TensorsThatDifferInASampleAreNotRead) {
  const TempFolder folder;
  write_file(folder / "w.bin", counting_floats(200'000));
  write_external_model(folder / "m.onnx", {{"w.bin", 0, 100'000}, {"w.bin", 400'000, 100'000}});
  const Snapshot model = open_model(folder / "m.onnx");
  EXPECT_THAT(duplicate_names(model), ElementsAre());
  EXPECT_LT(model->origin().data_files[0].file->bytes_read(), 1000);
}

TEST(Duplicates, AHashCollisionMergesNothing) {
  const std::array payloads{memory_payload("aa"), memory_payload("bb"), memory_payload("cc"),
                            memory_payload("cc")};
  std::vector<const Payload*> pointers;
  for (const PayloadPtr& payload : payloads) {
    payload->learn([](PayloadFacts& facts) { facts.digest = Digest{1, 1}; });
    pointers.push_back(payload.get());
  }
  Progress progress;
  EXPECT_THAT(equal_sets(pointers, progress), ElementsAre(ElementsAre(2, 3)));
}

}  // namespace
}  // namespace tare::testing
