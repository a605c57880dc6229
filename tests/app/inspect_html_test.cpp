#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/hostile_names.h"
#include "tests/support/programs.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class InspectHtml : public ::testing::Test {
 protected:
  ProgramRun write_page(const std::filesystem::path& target) const {
    return run_tare({"inspect", model_, "--html", target});
  }

  std::string page_of(const std::string& model_bytes) const {
    write_file(model_, model_bytes);
    EXPECT_EQ(write_page(folder_ / "page.html").status, 0);
    return read_file(folder_ / "page.html");
  }

  /// As a browser reads it: up to the first tag.
  static nlohmann::json data_of(const std::string& page) {
    const size_t start = page.find('>', page.find("<script id=\"data\"")) + 1;
    return nlohmann::json::parse(page.substr(start, page.find('<', start) - start));
  }

  static uint64_t sum_of_leaves(const nlohmann::json& node, size_t& count) {
    ++count;
    if (!node[2].is_array()) return node[1];
    uint64_t sum = 0;
    for (const nlohmann::json& child : node[2]) sum += sum_of_leaves(child, count);
    return sum;
  }

  TempFolder folder_;
  std::filesystem::path model_ = folder_ / "model.onnx";
};

TEST_F(InspectHtml, TellsTheSameStoryAsTheTextAndLoadsNothingElse) {
  const std::string page = page_of(encode_text(R"(
    g (float[n,32] x) => (float[n,32] y) <float[32,32] a = {1}, float[32,32] b = {1}> {
      t = MatMul(x, a)
      y = MatMul(t, b)
    })"));
  const nlohmann::json data = data_of(page);
  EXPECT_THAT(run_tare({"inspect", model_}).out, HasSubstr(data["headline"].get<std::string>()));
  EXPECT_EQ(data["findings"][0]["title"], "Duplicate weights");
  EXPECT_EQ(data["now"]["fileBytes"], std::filesystem::file_size(model_));
  EXPECT_THAT(page, HasSubstr("default-src 'none'"));
  for (const std::string absent :
       {"://", " src=", " href=", "url(", "{{", folder_.path().c_str()}) {
    EXPECT_EQ(page.find(absent), std::string::npos) << absent;
  }
}

TEST_F(InspectHtml, NamesStayData) {
  const std::string page = page_of(hostile_model_bytes());
  for (const std::string markup : {"<b>", "<i>", "<u>", "<img", "\x1b"}) {
    EXPECT_EQ(page.find(markup), std::string::npos) << markup;
  }
  const std::string tree = data_of(page)["tree"].dump();
  EXPECT_THAT(tree, HasSubstr("</script><img src=x>"));
  EXPECT_THAT(tree, HasSubstr("<i>layer"));
  EXPECT_THAT(tree, Not(HasSubstr("\\u001b")));
}

TEST_F(InspectHtml, ATreeOfManyTensorsIsThinnedAndStillAddsUp) {
  constexpr size_t tensors = 13'000;
  std::string text = "g (float[1] x) => (float[1] y) <float[3] large = {1, 2, 3}";
  for (size_t i = 0; i < tensors; ++i) {
    text += ", int64[1] w" + std::to_string(i) + " = {" + std::to_string(i % 100) + "}";
  }
  const nlohmann::json data = data_of(page_of(encode_text(text + "> { y = Relu(x) }")));
  size_t count = 0;
  EXPECT_EQ(sum_of_leaves(data["tree"], count), std::filesystem::file_size(model_));
  EXPECT_LT(count, tensors);
}

TEST_F(InspectHtml, NeverOverwritesAModelOrItsData) {
  write_file(folder_ / "own.bin", counting_floats(1024));
  write_file(folder_ / "other.bin", counting_floats(1024));
  write_external_model(model_, {{"own.bin"}});
  write_external_model(folder_ / "other.onnx", {{"other.bin"}});
  std::filesystem::create_symlink("own.bin", folder_ / "link.html");
  for (const char* name : {"model.onnx", "own.bin", "link.html", "other.onnx", "other.bin"}) {
    const std::string before = read_file(folder_ / name);
    const ProgramRun run = write_page(folder_ / name);
    EXPECT_EQ(run.status, 1) << name;
    EXPECT_THAT(run.error, HasSubstr("would overwrite a model or its weights"));
    EXPECT_TRUE(read_file(folder_ / name) == before) << name;
  }
}

TEST_F(InspectHtml, ReplacesAnOldPageAndNamesABadTarget) {
  write_file(folder_ / "page.html", "old");
  EXPECT_TRUE(page_of(hostile_model_bytes()).starts_with("<!DOCTYPE html>"));
  EXPECT_THAT(write_page(folder_ / "absent/page.html").error, HasSubstr("does not exist"));
  EXPECT_THAT(write_page(folder_.path()).error, HasSubstr("a folder"));
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx", "page.html"));
}

}  // namespace
}  // namespace tare::testing
