// The window's jobs all read one snapshot, and fill the caches of its payloads as they go.
#include <future>
#include <latch>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/analysis/cost/cost.h"
#include "core/analysis/diff/diff.h"
#include "core/analysis/size/ledger.h"
#include "core/ir/queries.h"
#include "core/tensor/lossy.h"
#include "core/tensor/statistics.h"
#include "tests/support/models.h"
#include "tests/support/random_model.h"

namespace tare::testing {
namespace {

std::string everything_about(const Snapshot& model) {
  Progress progress;
  std::string text = fmt::format("{} {} {}", headline(make_ledger(model, progress)),
                                 estimate_cost(*model, {}, progress).memory_bytes(),
                                 diff_models(*model, *model, progress).differences.size());
  for (const ValueId weight : weights(*model)) {
    const TensorPtr tensor = stored_tensor(*model, weight);
    if (!tensor || tensor->type != ElementType::float32) continue;
    text += fmt::format(" {} {}", statistics_of(*tensor, progress).mean,
                        rounded_to_half(tensor).loss->measure(progress).changed);
  }
  return text;
}

TEST(SharedSnapshot, GivesEveryThreadTheAnswersThatItGivesOne) {
  constexpr int threads = 4;
  for (uint32_t seed = 0; seed < 5; ++seed) {
    const std::string text = random_model_text(seed);
    const Snapshot model = parse(text);
    std::latch start(threads);
    std::vector<std::future<std::string>> answers(threads);
    for (std::future<std::string>& answer : answers) {
      answer = std::async(std::launch::async, [&] {
        start.arrive_and_wait();
        return everything_about(model);
      });
    }
    // Waiting first leaves it to the threads to load what is loaded on first use.
    for (const std::future<std::string>& answer : answers) answer.wait();
    const std::string alone = everything_about(parse(text));
    for (std::future<std::string>& answer : answers) EXPECT_EQ(answer.get(), alone) << seed;
  }
}

}  // namespace
}  // namespace tare::testing
