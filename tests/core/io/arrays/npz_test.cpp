#include "core/io/arrays/npz.h"

#include <gmock/gmock.h>

#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"
#include "tests/support/passes.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;

// What numpy.savez_compressed writes for ids = [[1, 2, 3]] and flag = True.
constexpr std::string_view compressed_archive =
    "504b03042d00000008000000210095ee46dcffffffffffffffff070014006964732e6e7079010010009800000000"
    "0000004f000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9369a1aea3a09e965f54529498"
    "179f5f94920a12774bcc294e058a17672416a402f91a863a0ac69a3a0ab50a64032e4606086082d2cc501a00504b"
    "03042d000000080000002100822df8d3ffffffffffffffff08001400666c61672e6e707901001000810000000000"
    "000043000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a05e9364a8aea3a09e965f5452949817"
    "9f5f94920a12774bcc294e058a17672416a402f91a9a3a0ab50a14012e4600504b01022d032d0000000800000021"
    "0095ee46dc4f000000980000000700000000000000000000008001000000006964732e6e7079504b01022d032d00"
    "0000080000002100822df8d34300000081000000080000000000000000000000800188000000666c61672e6e7079"
    "504b050600000000020002006b000000050100000000";
// What numpy.savez writes for x = [0.5].
constexpr std::string_view stored_archive =
    "504b03042d0000000000000021001aaed448ffffffffffffffff05001400782e6e70790100100084000000000000"
    "008400000000000000934e554d5059010076007b276465736372273a20273c6634272c2027666f727472616e5f6f"
    "72646572273a2046616c73652c20277368617065273a2028312c292c207d20202020202020202020202020202020"
    "20202020202020202020202020202020202020202020202020202020202020202020202020202020202020200a00"
    "00003f504b01022d032d0000000000000021001aaed4488400000084000000050000000000000000000000800100"
    "000000782e6e7079504b0506000000000100010033000000bb0000000000";

std::string from_hex(std::string_view digits) {
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2)
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(i, 2)), nullptr, 16));
  return bytes;
}

TEST(Npz, ReadsWhatNumPyWrites) {
  const NamedArrays compressed = parse_npz(memory_payload(from_hex(compressed_archive)));
  ASSERT_EQ(compressed.size(), 2);
  EXPECT_EQ(compressed[0].first + " " + describe(*compressed[0].second), "ids int64 1×3");
  EXPECT_THAT(read_numbers(*compressed[0].second), ElementsAre(1, 2, 3));
  EXPECT_EQ(describe(*compressed[1].second), "bool scalar");
  EXPECT_THAT(read_numbers(*parse_npz(memory_payload(from_hex(stored_archive))).at(0).second),
              ElementsAre(0.5));
}

TEST(Npz, DamageIsRefusedAndNeverMisread) {
  const std::string whole = from_hex(compressed_archive);
  for (size_t place = 0; place < whole.size(); ++place) {
    std::string damaged = whole;
    damaged[place] = static_cast<char>(~damaged[place]);
    NamedArrays arrays;
    if (error_of([&] { arrays = parse_npz(memory_payload(damaged)); }) != "no error") continue;
    ASSERT_EQ(arrays.size(), 2) << place;
    EXPECT_THAT(read_numbers(*arrays[0].second), ElementsAre(1, 2, 3)) << place;
  }
  EXPECT_THAT(error_of([&] { parse_npz(memory_payload(whole.substr(0, 100))); }),
              ::testing::HasSubstr("truncated"));
}

TEST(Npz, WritesAnyNameAndType) {
  const TempFolder folder;
  Progress progress;
  const TensorPtr floats = make_tensor(ElementType::float32, {2}, std::vector<float>{1.5, -2});
  write_npz({{"/layer.0/größe:0", converted(floats, ElementType::bfloat16)},
             {"text", make_string_tensor({3}, {"grün", "", "a//b"})},
             {"bytes", make_string_tensor({1}, {"\xff"})}},
            folder / "a.npz", progress);
  const NamedArrays arrays = read_arrays(folder / "a.npz");
  ASSERT_EQ(arrays.size(), 3);
  EXPECT_EQ(arrays[0].first + " " + describe(*arrays[0].second), "/layer.0/größe:0 float32 2");
  EXPECT_THAT(read_numbers(*arrays[0].second), ElementsAre(1.5, -2));
  EXPECT_THAT(string_items(*arrays[1].second), ElementsAre("grün", "", "a//b"));
  EXPECT_THAT(string_items(*arrays[2].second), ElementsAre("\xff"));
  EXPECT_THAT(read_file(folder / "a.npz"), ::testing::HasSubstr("'<U4'"));

  write_npz({}, folder / "a.npz", progress);
  EXPECT_THAT(read_arrays(folder / "a.npz"), ElementsAre());
}

TEST(Npz, LargeArraysStayInTheFileButAreChecked) {
  const TempFolder folder;
  Progress progress;
  const std::string data = counting_floats(200'000);
  write_npz({{"x", make_tensor(ElementType::float32, {200'000}, memory_payload(data))}},
            folder / "a.npz", progress);
  const TensorPtr array = read_arrays(folder / "a.npz").at(0).second;
  EXPECT_EQ(array->data->in_memory(), nullptr);
  EXPECT_TRUE(array->data->read_all() == data);

  std::string damaged = read_file(folder / "a.npz");
  damaged[500'000] ^= 1;
  write_file(folder / "b.npz", damaged);
  EXPECT_THAT(error_of([&] { read_arrays(folder / "b.npz"); }), ::testing::HasSubstr("damaged"));
}

TEST(Npz, AFailedWriteLeavesTheOldFile) {
  const TempFolder folder;
  Progress progress;
  write_file(folder / "a.npz", "old");
  const TensorPtr lost = make_tensor(ElementType::uint8, {9}, absent_payload(9, "it is lost"));
  const auto failure = [&](const NamedArrays& arrays) {
    return error_of([&] { write_npz(arrays, folder / "a.npz", progress); });
  };
  EXPECT_EQ(failure({{"x", lost}}), "it is lost");
  EXPECT_THAT(failure({{"x", lost}, {"x", lost}}), ::testing::HasSubstr("twice"));
  progress.cancel();
  EXPECT_EQ(failure({{"x", make_string_tensor({1}, {"a"})}}), "cancelled");
  EXPECT_THAT(folder.names(), ElementsAre("a.npz"));
  EXPECT_EQ(read_file(folder / "a.npz"), "old");
}

}  // namespace
}  // namespace tare::testing
