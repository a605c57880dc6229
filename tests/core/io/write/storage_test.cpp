#include "core/io/write/storage.h"

#include <atomic>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/io/write/writer.h"
#include "core/ir/editor.h"
#include "core/ir/queries.h"
#include "core/tensor/lazy_tensors.h"
#include "tests/support/models.h"
#include "tests/support/passes.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Storage : public ::testing::Test {
 protected:
  std::vector<std::string> saved(const Snapshot& model, const WriteOptions& options) {
    return save(plan_write(model, target, options), progress);
  }
  static std::string data_files(const Snapshot& model, const char* name,
                                const WriteOptions& options) {
    std::string text;
    for (const PlannedFile& file : plan_write(model, name, options).data_files)
      text += fmt::format("{}={} ", file.name, file.size);
    return text;
  }

  const Snapshot three = parse(
      "g () => () <float[32,32] a = {1}, float[32,32] b = {2}, float[32,32] c = {3}, "
      "float[256] small = {4}> {}");
  TempFolder folder;
  std::filesystem::path target = folder / "m.onnx";
  Progress progress;
};

TEST_F(Storage, SizesAreParsedAndPrintedExactly) {
  EXPECT_EQ(parse_size("500MB"), 500'000'000);
  EXPECT_EQ(parse_size(" 1.5 gib "), 3 << 29);
  EXPECT_EQ(parse_size("4.1GB"), 4'100'000'000);
  EXPECT_EQ(parse_size("4096"), 4096);
  EXPECT_EQ(size_text(default_data_file_bytes), "10GiB");
  for (const uint64_t bytes : {1UL, 1001UL, 1536UL, 2'000'000'000UL, (1UL << 40) + 1})
    EXPECT_EQ(parse_size(size_text(bytes)), bytes);
  for (const char* wrong :
       {"", "GB", "0", "-1MB", "1.5", "1,5GB", "1G", "nan", "inf", "1e3", "99999999TB", "1 MB x"})
    EXPECT_THAT(error_of([&] { parse_size(wrong); }), HasSubstr("is not a size")) << wrong;
}

TEST_F(Storage, EachStyleGivesItsFiles) {
  EXPECT_EQ(data_files(three, "m.onnx", {}), "");
  EXPECT_EQ(data_files(three, "m.onnx", {.storage = StorageStyle::external}), "m.onnx.data=12288 ");
  EXPECT_EQ(data_files(three, "m.onnx", {.data_file_bytes = 9000}),
            "m_0.onnx.data=8192 m_1.onnx.data=4096 ");
  saved(three, {.storage = StorageStyle::external});
  saved(open_model(target), {.storage = StorageStyle::embedded});
  EXPECT_THAT(folder.names(), ElementsAre("m.onnx"));
  EXPECT_EQ(dump(read_file(target)), dump(saved_bytes(three)));
  EXPECT_THAT(
      error_of([&] { saved(three, {.storage = StorageStyle::embedded, .data_file_bytes = 1}); }),
      HasSubstr("no data files"));
}

TEST_F(Storage, NoPartPassesItsLimitUnlessOneTensorDoes) {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    Editor editor(parse("g () => () {}"));
    for (int index = 0; index < 12; ++index) {
      const auto bytes = static_cast<int64_t>(1025 + random() % (index % 2 == 0 ? 9000 : 3 << 20));
      const ElementType type = bytes % 4 == 0 ? ElementType::float32 : ElementType::int8;
      editor.add_constant(
          main_graph, "w",
          make_tensor(type, {bytes * 8 / bit_width(type)}, absent_payload(bytes, "")));
    }
    const uint64_t limit = 2000 + random() % (6 << 20);
    const WritePlan plan =
        plan_write(std::move(editor).finish().model, target, {.data_file_bytes = limit});
    bool any_over = false;
    for (const PlannedFile& file : plan.data_files) {
      any_over |= file.size > limit;
      ASSERT_TRUE(file.size <= limit || file.size == file.pieces.at(0).bytes->size());
    }
    ASSERT_EQ(plan.notes.size(), any_over ? 1 : 0);
    ASSERT_EQ(plan.placements.size(), 12);
    for (const auto& [tensor, place] : plan.placements) {
      ASSERT_LE(place.offset + tensor->bytes(), plan.data_files[place.file].size);
      ASSERT_EQ(place.offset % (tensor->bytes() >= 1 << 20 ? 65536 : bit_width(tensor->type) / 8),
                0);
    }
  }
}

TEST_F(Storage, OverlappingTensorsAreKeptApartRatherThanPassTheLimit) {
  write_file(folder / "w.bin", counting_floats(2000));
  write_external_model(folder / "in.onnx", {{"w.bin", 0}, {"w.bin", 2000}, {"w.bin", 0}});
  saved(open_model(folder / "in.onnx"), {.data_file_bytes = 5000});
  EXPECT_EQ(data_files(open_model(target), "m.onnx", {}), "m_0.onnx.data=4096 m_1.onnx.data=4096 ");
  EXPECT_EQ(weight_data(open_model(target), "w1"), counting_floats(1024, 500));
}

TEST_F(Storage, ASplitSourceStaysSplit) {
  saved(three, {.data_file_bytes = 9000});
  EXPECT_EQ(checker_complaint(target), "");
  std::filesystem::rename(target, folder / "renamed.onnx");
  const Snapshot split = open_model(folder / "renamed.onnx");
  EXPECT_EQ(data_files(split, "o.onnx", {}), "o_0.onnx.data=8192 o_1.onnx.data=4096 ");
  EXPECT_EQ(data_files(split, "o.onnx", {.storage = StorageStyle::external}), "o.onnx.data=12288 ");

  target = folder / "step_100.onnx";
  saved(three, {.storage = StorageStyle::external});
  EXPECT_EQ(data_files(open_model(target), "o.onnx", {}), "o.onnx.data=12288 ");
}

class Chunks : public Storage {
 protected:
  /// A model with one weight in each of these files, which may repeat.
  Snapshot stored_in(const std::vector<std::string>& files) {
    std::vector<StoredWeight> weights;
    for (const std::string& file : files) {
      write_file(folder / file, counting_floats(1024 * files.size()));
      weights.push_back({file, 4096 * weights.size()});
    }
    write_external_model(target, weights);
    return open_model(target);
  }
};

TEST_F(Chunks, KeepTheirStyleAndTheirWeightsUnderAnyName) {
  const Snapshot model = stored_in({"m.onnx_data_1", "m.onnx_data", "m.onnx_data_1"});
  for (const StorageStyle style : {StorageStyle::keep, StorageStyle::external}) {
    EXPECT_EQ(data_files(model, "o.onnx", {.storage = style}),
              "o.onnx_data=4096 o.onnx_data_1=8192 ");
  }
  EXPECT_THAT(saved(model, {}), IsEmpty());
  EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx_data", "m.onnx_data_1"));
  for (const char* name : {"w0", "w1", "w2"})
    EXPECT_EQ(weight_data(open_model(target), name), weight_data(model, name));

  std::filesystem::rename(target, folder / "renamed.onnx");
  EXPECT_EQ(data_files(open_model(folder / "renamed.onnx"), "o.onnx", {}),
            "o.onnx_data=4096 o.onnx_data_1=8192 ");
}

TEST_F(Chunks, NewWeightsAreSpreadOverAllOfThem) {
  const Snapshot model = stored_in({"m.onnx_data", "m.onnx_data", "m.onnx_data_1", "m.onnx_data"});
  Editor editor(model);
  for (const ValueId weight : weights(*model))
    editor.set_initializer(
        weight, make_tensor(ElementType::float32, {512}, std::vector<float>(512)), nullptr);
  EXPECT_EQ(data_files(std::move(editor).finish().model, "o.onnx", {}),
            "o.onnx_data=4096 o.onnx_data_1=4096 ");
}

TEST_F(Chunks, NoneGoesWhenItsWeightsDo) {
  const auto without_first = [](const Snapshot& model) {
    Editor editor(model);
    editor.set_initializer(value_named(*model, "w0"),
                           make_tensor(ElementType::float32, {1}, std::vector<float>(1)), nullptr);
    return std::move(editor).finish().model;
  };
  EXPECT_EQ(data_files(without_first(stored_in({"m.onnx_data", "m.onnx_data_1", "m.onnx_data_1"})),
                       "o.onnx", {}),
            "o.onnx_data=4096 o.onnx_data_1=4096 ");

  EXPECT_THAT(saved(without_first(stored_in({"m.onnx_data", "m.onnx_data_1"})), {}),
              ElementsAre(HasSubstr("m.onnx_data_1 is empty")));
  EXPECT_EQ(read_file(folder / "m.onnx_data_1"), "");
  EXPECT_EQ(data_files(open_model(target), "o.onnx", {}), "o.onnx_data=4096 o.onnx_data_1=0 ");
}

TEST_F(Chunks, AnotherNumberIsOnlyOnRequestAndIsNoted) {
  const Snapshot model = stored_in({"m.onnx_data", "m.onnx_data_1", "m.onnx_data_2"});
  EXPECT_THAT(saved(model, {.data_file_bytes = 9000}),
              ElementsAre(HasSubstr("had 3 data files and now has 2")));
  EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx_data", "m.onnx_data_1"));
}

TEST_F(Chunks, SimilarNamesAreNone) {
  for (const char* name : {"train_data", "m.onnx_data_0", "m.onnx_data_01", "m.onnx_data_70000"})
    EXPECT_EQ(data_files(stored_in({name}), "o.onnx", {}), "o.onnx.data=4096 ") << name;
}

TEST_F(Storage, SavingOverAModelRemovesOnlyItsOwnStaleParts) {
  saved(three, {.data_file_bytes = 4096});
  write_file(folder / "m_7.onnx.data", "not read by m.onnx, so not known to be its own");
  write_external_model(folder / "m_2.onnx", {{"m_2.onnx.data"}});
  EXPECT_THAT(saved(three, {.data_file_bytes = 1 << 20}),
              ElementsAre(HasSubstr("removed m_1.onnx.data"), HasSubstr("m_2.onnx.data was left")));
  EXPECT_THAT(folder.names(),
              ElementsAre("m.onnx", "m_0.onnx.data", "m_2.onnx", "m_2.onnx.data", "m_7.onnx.data"));
  EXPECT_THAT(error_of([&] { saved(three, {.data_file_bytes = 4096}); }),
              HasSubstr("which m_2.onnx still needs"));
}

TEST_F(Storage, EmbeddingPastTwoGiBIsPlannedButRefused) {
  constexpr uint64_t floats = uint64_t{1} << 29;
  write_file(folder / "w.bin", "");
  std::filesystem::resize_file(folder / "w.bin", 4 * floats);
  write_external_model(folder / "in.onnx", {{"w.bin", 0, floats}});
  const WritePlan plan =
      plan_write(open_model(folder / "in.onnx"), target, {.storage = StorageStyle::embedded});
  EXPECT_THAT(storage_problem(plan), HasSubstr("limit is 2 GiB"));
  EXPECT_THAT(error_of([&] { save(plan, progress); }), HasSubstr("limit is 2 GiB"));
  EXPECT_THAT(folder.names(), ElementsAre("in.onnx", "w.bin"));
}

TEST_F(Storage, WhatOtherToolsCannotReadFromADataFileStaysEmbedded) {
  Editor editor(parse("g () => () { y = my.Op<table = float[32,32] {1}>() }"));
  std::vector<int64_t> indices(300);
  const TensorPtr values = make_tensor(ElementType::float32, {300}, std::vector<float>(300));
  editor.set_initializer(editor.add_value(main_graph, "s"), nullptr,
                         std::make_shared<const SparseTensor>(SparseTensor{
                             values, make_tensor(ElementType::int64, {300}, indices), {900}}));
  const WritePlan plan =
      plan_write(std::move(editor).finish().model, target, {.storage = StorageStyle::external});
  EXPECT_THAT(plan.placements, ElementsAre(::testing::Key(values.get())));
  EXPECT_THAT(plan.notes, IsEmpty());
}

TEST_F(Storage, SavingInPlaceReadsEachByteOnce) {
  constexpr int64_t count = 2'500'000;
  saved(three, {.storage = StorageStyle::external});
  const Snapshot source = open_model(target);
  std::atomic<uint64_t> elements = 0;
  const auto count_up = [&](uint64_t first, std::span<double> out) {
    elements += out.size();
    for (double& each : out) each = static_cast<double>(first++);
  };
  // Embedded, it lies at an odd offset, and in the interim model too.
  Tensor embedded = *computed(ElementType::float32, {count}, count_up);
  embedded.storage = Tensor::Storage::raw;
  Editor editor(source);
  editor.add_constant(main_graph, "in", std::make_shared<const Tensor>(embedded));
  editor.add_constant(main_graph, "out", computed(ElementType::float32, {count}, count_up));
  saved(std::move(editor).finish().model, {});

  EXPECT_EQ(elements, 2 * count);
  EXPECT_EQ(source->origin().data_files[0].file->bytes_read(), 3 * 4096);
  for (const char* name : {"in", "out"})
    EXPECT_TRUE(weight_data(open_model(target), name) == counting_floats(count));
}

}  // namespace
}  // namespace tare::testing
