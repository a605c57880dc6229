#include "tests/support/passes.h"

#include <sstream>

#include "core/base/error.h"
#include "core/ir/validate.h"
#include "core/pipeline/registry.h"

namespace tare::testing {

Outcome run_passes(const Snapshot& model, std::string_view passes, Recipe recipe) {
  std::istringstream names{std::string(passes)};
  for (std::string name; std::getline(names, name, ',');) recipe.passes.push_back(&find_pass(name));
  Progress progress;
  Outcome outcome = optimize(model, recipe, "model.onnx", progress);
  validate(*outcome.model);
  const std::string complaint = checker_complaint(outcome.model);
  if (!complaint.empty() && checker_complaint(model).empty()) throw std::runtime_error(complaint);
  return outcome;
}

std::string after(std::string_view passes, std::string_view text) {
  return sketch(*run_passes(parse(text), passes).model);
}

std::string skips(const Outcome& outcome) {
  std::string text;
  for (const PassReport& report : outcome.passes) {
    for (const Change& skip : report.skips) text += skip.name + ": " + skip.reason + "\n";
  }
  return text;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string opset(int version, int ir_version) {
  return fmt::format(R"(<ir_version: {}, opset_import: ["": {}, "com.microsoft": 1, "local": 1]>)",
                     ir_version, version);
}

}  // namespace tare::testing
