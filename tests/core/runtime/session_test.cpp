#include <gmock/gmock.h>
#include <older_runtime.h>

#include "core/runtime/model_files.h"
#include "core/runtime/worker_backend.h"
#include "core/tensor/numbers.h"
#include "tests/support/running.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SessionTest : public ::testing::Test {
 protected:
  static TensorPtr floats(const std::vector<float>& values) {
    return make_tensor(ElementType::float32, {std::ssize(values)}, values);
  }

  Progress progress;
  WorkerBackend worker;
  const Snapshot looping =
      parse(R"(g (float[2] x) => (float[2] y) <int64 turns = {3}, bool go = {1}> {
      y = Loop(turns, go, x) <body = body (int64 turn, bool on, float[2] carried) => (bool more, float[2] next) {
        more = Identity(on)
        doubled = Add(carried, carried)
        next = Neg(doubled)
      }>
    })");
  const Snapshot layers = parse(R"(g (float[256] x) => (float[256] y, float[256] second)
      <float[256,256] a = {1}, float[256,256] b = {2}, float[256,256] c = {3}> {
        first = MatMul(x, a)
        second = MatMul(first, b)
        turned = Transpose(a)
        third = MatMul(second, turned)
        fourth = MatMul(third, c)
        y = Add(fourth, first)
      })");
};

TEST_F(SessionTest, ATapSeesEachTurnOfALoop) {
  const auto session = worker.open(
      looping, {.taps = {{.value = value_named(*looping, "doubled"), .keeps_values = true}}},
      progress);
  const RunResult result = session->run({{{"x", floats({1, 2})}}}, progress);
  EXPECT_THAT(read_numbers(*result.outputs.at(0).second), ElementsAre(-8, -16));
  EXPECT_EQ(result.taps.at(0).hits, 3);
  EXPECT_EQ(result.taps[0].largest, 16);
  EXPECT_THAT(read_numbers(*result.taps[0].values.at(1)), ElementsAre(-4, -8));
}

TEST_F(SessionTest, AnImposedValueIsMeasuredAndReplacesTheComputedOne) {
  const auto session =
      worker.open(looping, {.taps = {{.value = value_named(*looping, "doubled")}}}, progress);
  const RunResult result = session->run({{{"x", floats({1, 2})}}, {{floats({2, 1})}}}, progress);
  EXPECT_THAT(read_numbers(*result.outputs.at(0).second), ElementsAre(-8, -4));
  EXPECT_EQ(std::pair(result.taps.at(0).noise, result.taps[0].signal), std::pair(9.0, 5.0));
}

TEST_F(SessionTest, PiecesGiveWhatTheWholeModelGives) {
  SessionOptions options{.optimizing = false, .taps = {{.value = value_named(*layers, "third")}}};
  const std::vector<tare::Run> runs{{{{"x", floats(std::vector(256, 1.0F))}}},
                                    {{{"x", floats(std::vector(256, -3.0F))}}}};
  const auto whole = worker.open(layers, options, progress)->run_all(runs, progress);
  options.memory_budget = 100'000;
  const auto session = worker.open(layers, options, progress);
  ASSERT_TRUE(session->is_in_pieces());
  const auto cut = session->run_all(runs, progress);
  for (size_t run = 0; run < runs.size(); ++run) {
    ASSERT_EQ(cut[run].outputs.size(), 2);
    for (size_t output = 0; output < 2; ++output)
      EXPECT_EQ(read_numbers(*cut[run].outputs[output].second),
                read_numbers(*whole[run].outputs[output].second));
    EXPECT_EQ(cut[run].taps.at(0).largest, whole[run].taps.at(0).largest);
  }
}

TEST_F(SessionTest, ACandidateIsGivenWithoutWritingItsWeightsAgain) {
  const TempFolder source;
  write_file(source / "m.onnx", saved_bytes(layers));
  const Snapshot opened = open_model(source / "m.onnx");
  const TempFolder scratch;
  ModelFiles files(scratch.path());
  files.file_of(run_passes(opened, "shorten-names").model, progress);
  EXPECT_LT(scratch.bytes(), 2000);

  const Snapshot halved = run_passes(opened, "fp16").model;
  files.file_of(halved, progress);
  const std::vector<std::string> written = scratch.names();
  EXPECT_GT(written.size(), 1);
  files.file_of(run_passes(halved, "shorten-names").model, progress);
  EXPECT_EQ(scratch.names(), written);
}

TEST_F(SessionTest, OneWorkerServesManySessions) {
  const TempFolder folder;
  write_file(folder / "worker",
             fmt::format("#!/bin/sh\necho >> '{}'\nexec '{}' \"$@\"\n",
                         (folder / "starts").string(), program("tare-worker").string()));
  std::filesystem::permissions(folder / "worker", std::filesystem::perms::owner_all);
  WorkerBackend counted({.program = folder / "worker"});
  const auto first = counted.open(looping, {}, progress);
  EXPECT_THROW(
      counted.open(parse("g (float[2] x) => (float[2] y) { y = Nonsense(x) }"), {}, progress),
      LoadRejected);
  counted.open(layers, {}, progress);
  EXPECT_THAT(read_numbers(*first->run({{{"x", floats({1, 0})}}}, progress).outputs.at(0).second),
              ElementsAre(-8, 0));
  EXPECT_EQ(read_file(folder / "starts"), "\n");
}

TEST_F(SessionTest, TheUsersOwnRuntimeIsLoaded) {
  const Snapshot newest = parse(opset(26, 13) + "g (float[2] x) => (float[2] y) { y = Relu(x) }");
  EXPECT_NO_THROW(worker.open(newest, {}, progress));
  WorkerBackend older({.runtime = TARE_OLDER_RUNTIME});
  EXPECT_NO_THROW(
      older.open(looping, {.taps = {{.value = value_named(*looping, "doubled")}}}, progress));
  EXPECT_THROW(older.open(newest, {}, progress), LoadRejected);
  WorkerBackend wrong({.runtime = program("tare")});
  EXPECT_THAT(error_of([&] { wrong.open(looping, {}, progress); }),
              HasSubstr("cannot load ONNX Runtime"));
}

}  // namespace
}  // namespace tare::testing
