#include "core/pipeline/recipe_file.h"

#include <gmock/gmock.h>

#include "core/pipeline/command_text.h"
#include "core/pipeline/registry.h"
#include "tests/support/models.h"
#include "tests/support/passes.h"
#include "tests/support/programs.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

/// Users have files like this one. It must stay readable, and mean the same.
constexpr std::string_view version_1_recipe = R"({
  "version": 1,
  "passes": [
    "prune",
    "opset",
    "dedup"
  ],
  "options": {
    "opset.version": 21
  },
  "keep": [
    "lm_head.*",
    "a\\,b"
  ]
}
)";

TEST(RecipeFile, VersionOneIsReadAndWritten) {
  const Recipe recipe = parse_recipe(version_1_recipe);
  EXPECT_THAT(recipe.passes,
              ElementsAre(&find_pass("prune"), &find_pass("opset"), &find_pass("dedup")));
  EXPECT_THAT(recipe.options, ElementsAre(Pair("opset.version", "21")));
  EXPECT_THAT(recipe.keep.globs, ElementsAre("lm_head.*", "a\\,b"));
  std::string version_2_recipe(version_1_recipe);
  version_2_recipe.replace(version_2_recipe.find("1,"), 2, "2,\n  \"target\": \"onnxruntime\",");
  EXPECT_EQ(recipe_json(recipe, Model()), version_2_recipe);
  EXPECT_TRUE(parse_recipe("\xEF\xBB\xBF{\"passes\": [],\r\n\"version\": 1}").passes.empty());
}

TEST(RecipeFile, NumbersMayBeSpelledAsOtherToolsDo) {
  for (const char* text :
       {R"({"version":1.0,"passes":["opset"],"options":{"opset.version":20.0}})",
        R"({"version":"1","passes":["opset"],"options":{"opset.version":"20"}})"})
    EXPECT_THAT(parse_recipe(text).options, ElementsAre(Pair("opset.version", "20")));
}

TEST(RecipeFile, AMistakeIsNamed) {
  const std::string start = R"({"version": 1, "passes": ["opset"], )";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "not valid JSON"},
           {start + "}", "line 1"},
           {"\xFF\xFE{", "UTF-16"},
           {"[]", "JSON object"},
           {std::string(100'000, '['), "not valid JSON"},
           {R"({"passes": []})", R"("version" is missing)"},
           {R"({"verison": 1, "passes": []})", R"(no key "verison")"},
           {R"({"version": 1.5, "passes": []})", R"("version" must be)"},
           {R"({"version": 3, "stages": [{}]})", "needs a newer Tare"},
           {R"({"version": 1})", R"("passes" is missing)"},
           {R"({"version": 1, "passes": "dedup"})", R"("passes" must be a list)"},
           {R"({"version": 1, "passes": ["dedupe"]})", R"(in "passes", there is no pass "dedupe")"},
           {start + R"("keep": [1]})", R"("keep" must be a list)"},
           {start + R"("keep": ["a"], "keep": []})", R"("keep" is given twice)"},
           {start + R"("options": []})", R"("options" must be an object)"},
           {start + R"("options": {"opset": {"version": 21}}})", R"("opset" is not PASS.KEY)"},
           {start + R"("options": {"opset.verison": 21}})", R"("opset.verison": there is no)"},
           {start + R"("options": {"opset.version": null}})", R"("opset.version" must be)"},
           {start + R"("options": {"opset.version": 20.5}})", "takes a whole number"}}) {
    EXPECT_THAT(error_of([&] { parse_recipe(text); }), HasSubstr(message)) << text.substr(0, 99);
  }
}

TEST(RecipeFile, PointedChoicesBecomeExactNames) {
  const Snapshot model = parse(
      R"(g (float[2] x) => (float[2] y) <float[2] "w*" = {1, 2}, float[2] w1 = {1, 2}> {
           [named] t = Add(x, "w*")  y = Mul(t, w1) })");
  const Recipe recipe{.keep = {.globs = {"bad\xFF"},
                               .nodes = {NodeId{0}, NodeId{1}},
                               .values = {value_named(*model, "w*")}}};
  const KeepList replayed = parse_recipe(recipe_json(recipe, *model)).keep;
  EXPECT_THAT(replayed.globs, ElementsAre("bad*", "named", "y", "w\\*"));
  EXPECT_FALSE(Kept(*model, replayed).has(value_named(*model, "w1")));
}

TEST(CommandText, NamesTheNearestPreset) {
  const TempFolder folder;
  write_file(folder / "m.onnx", encode_text("g () => () {}"));
  const Snapshot model = open_model(folder / "m.onnx");
  const auto flags = [&](const PassChoice& choice, const WriteOptions& options = {}) {
    const std::string text = command_text({choose_passes(choice)}, *model, "-o.onnx", options);
    return text.substr(text.find(" -o "));
  };
  EXPECT_EQ(flags({}), " -o ./-o.onnx");
  EXPECT_EQ(flags({.only = {"tie"}}), " -o ./-o.onnx --only tie");
  EXPECT_EQ(flags({.preset = "simplify", .with = {"inline"}, .skip = {"fold"}}),
            " -o ./-o.onnx --preset simplify --with inline --skip fold");
  EXPECT_EQ(flags({.preset = "none"},
                  {.storage = StorageStyle::external, .data_file_bytes = 2'000'000'000}),
            " -o ./-o.onnx --preset none --storage external --data-file-size 2GB");
}

TEST(CommandText, AShellThatRunsItGivesTheSameModel) {
  const TempFolder folder;
  const std::filesystem::path source = folder / "it's a $model\n.onnx";
  write_file(source, encode_text(R"(g () => () <float "-a,b" = {1}, float "it's $x" = {2},
                                    float " c*" = {3}, float "d,e" = {4}, float " cc" = {5}> {})"));
  const Snapshot model = open_model(source);
  Recipe recipe{choose_passes({.only = {"prune", "opset"}}), {.globs = {"d,?"}}};
  recipe.options["opset.version"] = "22";
  for (const char* name : {"-a,b", "it's $x", " c*"})
    recipe.keep.values.insert(value_named(*model, name));

  const std::string command = command_text(recipe, *model, folder / "o u t.onnx");
  const ProgramRun run = run_program(
      "/bin/bash", {"-c", "PATH=\"$1\"; " + command, "bash", program("tare").parent_path()});
  ASSERT_EQ(run.error, "") << command;
  Progress progress;
  const Outcome expected = optimize(model, recipe, "m.onnx", progress);
  EXPECT_EQ(expected.after.weights, 4);
  EXPECT_EQ(read_file(folder / "o u t.onnx"), saved_bytes(expected.model));
}

}  // namespace
}  // namespace tare::testing
