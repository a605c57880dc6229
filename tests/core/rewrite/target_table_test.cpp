#include "core/rewrite/target_table.h"

#include <gmock/gmock.h>

#include "core/rewrite/target.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

std::string table_error(const std::string& keys) {
  return error_of([&] { parse_target_table(R"({"title": "T", "version": "1", )" + keys + "}"); });
}

TEST(TargetTable, EachBuiltInOneNamesItsVersionAndSource) {
  ASSERT_EQ(target_names().size(), 7);
  for (const std::string_view name : target_names()) {
    const Target& target = find_target(name);
    EXPECT_EQ(&target, &find_target(name));
    EXPECT_THAT(target.table().version, ::testing::ContainsRegex("^[0-9]+\\.[0-9]+")) << name;
    EXPECT_NE(target.table().source, "") << name;
    EXPECT_TRUE(target.table().operators.contains("Conv")) << name;
    EXPECT_EQ(target.has_runtime_operators, target.table().runtime_operators) << name;
  }
}

TEST(TargetTable, SaysWhichKeyIsWrong) {
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {R"("source": "")", R"(the key "operators" is missing)"},
           {R"("operator": {})", R"(there is no key "operator"; choose from title)"},
           {R"("operators": ["Add"])", R"("operators" must be an object)"},
           {R"("operators": {"Add": []})", "or else be left out"},
           {R"("operators": {"ai.onnx:Add": {}})", "named as in Conv"},
           {R"("operators": {"Add": {}, "Add": {}})", R"(the key "Add" is given twice)"},
           {R"("operators": {"Add": {"inputs": ["float"]}})",
            R"(item 1 of "inputs" in "Add" in "operators" names "float", which is no type)"},
           {R"("operators": {"Add": [{}, {"opsets": [9, 7]}]})",
            R"("opsets" in item 2 of "Add" in "operators" must be [FIRST])"},
           {R"("operators": {}, "opsets": {"onnx": [11]})", R"(must be for "ai.onnx")"},
           {R"("operators": {}, "model_bytes": "2GB")", "must be a whole number"},
           {R"("operators": {}, "fallback": "web")", R"(must be "onnxruntime")"},
           {R"("operators": {}, "open_dimensions": {"effect": "no"})", "fails, cpu"},
           {R"("operators": {},)", "it is not valid JSON"}}) {
    EXPECT_THAT(table_error(keys), HasSubstr(message));
  }
}

TEST(TargetTable, ReadsAFileAsEditorsSaveItAndAgainOnceItHasChanged) {
  const TempFolder folder;
  const std::string path = folder / "chip.json";
  write_file(path,
             "\xEF\xBB\xBF{\"title\": \"Chip\", \"version\": \"1\",\r\n"
             "\"operators\": {\"ai.onnx.Gemm\": {\"opsets\": [7.0], \"inputs\": [\"float16\"]}}}");
  EXPECT_TRUE(find_target(path).runs("Gemm", ElementType::float16));
  EXPECT_FALSE(find_target(path).runs("Gemm", ElementType::float32));
  write_file(path, "[]");
  EXPECT_THAT(error_of([&] { find_target(path); }), HasSubstr("chip.json: it must be an object"));
  EXPECT_THAT(error_of([] { find_target("tensorRT"); }), HasSubstr("choose from onnxruntime, "));
}

}  // namespace
}  // namespace tare::testing
