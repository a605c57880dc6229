#include "core/analysis/size/ledger.h"

#include <numeric>

#include <gmock/gmock.h>

#include "core/analysis/size/rollup.h"
#include "core/io/write/writer.h"
#include "tests/support/passes.h"
#include "tests/support/random_model.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

Ledger ledger_of(const Snapshot& model) {
  Progress progress;
  return make_ledger(model, progress);
}

uint64_t kind_bytes(const Ledger& ledger, ByteKind kind) {
  return ledger.by_kind()[static_cast<size_t>(kind)];
}

uint64_t leaf_bytes(const SizeNode& node) {
  uint64_t bytes = node.children.empty() ? node.bytes : 0;
  for (const SizeNode& child : node.children) bytes += leaf_bytes(child);
  return bytes;
}

void expect_adds_up(const Ledger& ledger, uint64_t total) {
  EXPECT_EQ(ledger.total_bytes(), total);
  for (const RollupBy by : {RollupBy::kind, RollupBy::layer, RollupBy::op, RollupBy::element_type,
                            RollupBy::graph, RollupBy::file}) {
    uint64_t sum = 0;
    for (const Share& share : roll_up(ledger, by)) sum += share.bytes;
    EXPECT_EQ(sum, total) << rollup_key(by);
  }
  EXPECT_EQ(size_tree(ledger).bytes, total);
  EXPECT_EQ(leaf_bytes(size_tree(ledger)), total);
}

TEST(Ledger, AddsUpOnRandomModelsBeforeAndAfterPasses) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const TempFolder folder;
    Progress progress;
    save(plan_write(parse(random_model_text(seed)), folder / "m.onnx",
                    {.max_model_bytes = seed % 2 == 0 ? 20'000U : INT32_MAX}),
         progress);
    const Snapshot model = open_model(folder / "m.onnx");
    expect_adds_up(ledger_of(model), folder.bytes());
    const Snapshot edited = run_passes(model, "dedup,tie,identity,shorten-names").model;
    const Ledger planned = ledger_of(edited);
    save_model(edited, folder / "m.onnx");
    expect_adds_up(planned, folder.bytes());
  }
}

TEST(Ledger, EachWeightIsWasteOfOneKind) {
  const Ledger ledger = ledger_of(parse(R"(g (int64[1] i) => (float[1,64] y)
      <float[64,32] dead = {1}, float[32,64] head = {-1}, float[64,32] table = {1}, float[64,32] copy = {1}> {
        a = Gather(table, i)  b = Gather(copy, i)  bias = Constant<value = float[32] {2}>()
        c = Sum(a, b, bias)  y = MatMul(c, head) })"));
  for (const ByteKind kind : {ByteKind::needed_weights, ByteKind::duplicates,
                              ByteKind::transposed_copies, ByteKind::unused_weights}) {
    EXPECT_EQ(kind_bytes(ledger, kind), 8192) << byte_kind_key(kind);
  }
  EXPECT_EQ(kind_bytes(ledger, ByteKind::attribute_constants), 128);
  EXPECT_THAT(
      headline(ledger),
      ::testing::HasSubstr(
          ": 8.2 kB is stored twice, 8.2 kB is a transposed copy, 8.2 kB is never used, and "));
}

TEST(Ledger, TellsPaddingFromStaleBytesAndCountsOverlapsOnce) {
  const TempFolder folder;
  write_file(folder / "w.bin", counting_floats(9000));
  write_external_model(
      folder / "m.onnx",
      {{"w.bin", 0, 1000}, {"w.bin", 4096, 1000}, {"w.bin", 4100, 1000}, {"w.bin", 20'004, 1000}});
  const Ledger ledger = ledger_of(open_model(folder / "m.onnx"));
  expect_adds_up(ledger, folder.bytes());
  EXPECT_EQ(kind_bytes(ledger, ByteKind::needed_weights), 12'004);
  EXPECT_EQ(kind_bytes(ledger, ByteKind::padding), 96);
  EXPECT_EQ(kind_bytes(ledger, ByteKind::unreferenced), 36'000 - 12'100);
}

TEST(Ledger, AddsUpForALooselyEncodedFile) {
  const TempFolder folder;
  write_file(folder / "m.onnx",
             encode_text(random_model_text(3)) + std::string("\x08\x8a\x80\x00\x3a\x00", 6));
  expect_adds_up(ledger_of(open_model(folder / "m.onnx")), folder.bytes());
}

}  // namespace
}  // namespace tare::testing
