#include "core/io/arrays/npz.h"

#include <gmock/gmock.h>

#include "core/tensor/numbers.h"
#include "tests/support/passes.h"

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

}  // namespace
}  // namespace tare::testing
