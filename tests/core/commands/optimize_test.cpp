#include "core/commands/optimize.h"

#include <gmock/gmock.h>

#include "core/commands/choices.h"
#include "tests/support/running.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using commands::SaveResult;

class OptimizeCommand : public ::testing::Test {
 protected:
  OptimizeCommand() {
    write_file(source,
               saved_bytes(parse(R"(g (float[2,64] x) => (float[2,64] y) <float[64,64] w = {1}> {
        first = MatMul(x, w)
        second = MatMul(x, w)
        y = Add(first, second)
      })")));
    request = {.history = History(open_model(source)), .destination = folder / "out.onnx"};
  }
  commands::OptimizeResult with(const commands::RecipeChoices& choices) {
    request.recipe = make_recipe(choices);
    return run(request, progress);
  }

  TempFolder folder;
  const std::filesystem::path source = folder / "model.onnx";
  commands::OptimizeRequest request;
  Progress progress;
};

TEST_F(OptimizeCommand, ADryRunIsAPreviewThatASaveCarriesOut) {
  request.save.dry_run = true;
  const commands::OptimizeResult preview = with({.keep = {"nothing"}});
  EXPECT_THAT(preview.unmatched, ::testing::ElementsAre("nothing"));
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("model.onnx"));
  EXPECT_TRUE(run(commands::SaveRequest{preview.history, preview.outcome.plan}, progress).saved());
  EXPECT_EQ(file_size(request.destination), preview.outcome.after.file_bytes);
}

TEST_F(OptimizeCommand, ALossyResultWaitsForConsentToReplaceItsSource) {
  request.destination = source;
  const std::string before = read_file(source);
  EXPECT_EQ(with({{"int8"}}).save.status, SaveResult::Status::needs_consent);
  EXPECT_EQ(read_file(source), before);
  request.save.overwrite = commands::Overwrite::yes;
  EXPECT_TRUE(with({{"int8"}}).save.saved());
  EXPECT_LT(file_size(source), before.size() / 2);
}

TEST_F(OptimizeCommand, APassKeepsTheTwinOfANodeThatItWasToKeep) {
  request.save.dry_run = true;
  const auto result = with({{"int8"}, {}, {"int8.keep=second"}});
  EXPECT_EQ(operators(*result.outcome.model), "MatMul Add");
  EXPECT_EQ(result.history.fidelity(), Fidelity::exact);
}

}  // namespace
}  // namespace tare::testing
