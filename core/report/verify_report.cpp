#include "core/report/verify_report.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/report/json.h"

namespace tare {
namespace {

std::string outputs_table(std::vector<OutputComparison> outputs) {
  constexpr size_t most_rows = 12;
  std::ranges::stable_partition(outputs,
                                [](const OutputComparison& output) { return !output.close; });
  TextTable table("lrrrrl");
  table.add({"Output", "Max absolute", "Max relative", "Cosine", "New NaNs"});
  for (const OutputComparison& output :
       std::span(outputs).first(std::min(outputs.size(), most_rows))) {
    if (!output.mismatch.empty()) {
      table.add({output.name, "", "", "", "", output.mismatch});
      continue;
    }
    table.add({output.name, fmt::format("{:.3g}", output.max_absolute),
               fmt::format("{:.3g}", output.max_relative), fmt::format("{:.6f}", output.cosine),
               format_count(output.new_nans), output.close ? "" : "differs"});
  }
  if (outputs.size() > most_rows)
    table.add({fmt::format("and {} more", outputs.size() - most_rows)});
  return table.render() + "\n";
}

std::string measures_table(const RunMeasures& original, const RunMeasures& result) {
  TextTable table("lrr");
  table.add({"Measured", "Original", "Result"});
  table.add(
      {"Load time", format_seconds(original.load_seconds), format_seconds(result.load_seconds)});
  table.add({"Latency", format_seconds(original.run_seconds), format_seconds(result.run_seconds)});
  table.add({"Peak memory", format_bytes(original.peak_bytes), format_bytes(result.peak_bytes)});
  return table.render();
}

Json measures_json(const std::optional<RunMeasures>& measures) {
  if (!measures) return nullptr;
  return {{"load_seconds", measures->load_seconds},
          {"run_seconds", measures->run_seconds},
          {"peak_bytes", measures->peak_bytes}};
}

}  // namespace

std::string format_seconds(double seconds) {
  return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1000)
                          : fmt::format("{:.2f} s", seconds);
}

std::string to_text(const Verification& verification) {
  std::string text;
  if (verification.original && verification.result) {
    std::string sizes;
    for (const auto& [name, size] : verification.sizes)
      sizes += fmt::format(", {}={}", printable(name), size);
    text = fmt::format("{}{}  On {} of inputs{}; measured without the runtime's optimizations.\n\n",
                       outputs_table(verification.outputs),
                       measures_table(*verification.original, *verification.result),
                       counted(verification.runs, "set"), sizes);
  }
  return text + printable(summarize(verification)) + "\n";
}

Json verification_json(const Verification& verification) {
  Json outputs = Json::array();
  for (const OutputComparison& output : verification.outputs) {
    outputs.push_back({{"name", output.name},
                       {"close", output.close},
                       {"max_absolute", output.max_absolute},
                       {"max_relative", output.max_relative},
                       {"cosine", output.cosine},
                       {"new_nans", output.new_nans},
                       {"mismatch", output.mismatch}});
  }
  return {{"verdict", verdict_name(verification.verdict)},
          {"reason", verification.reason},
          {"tolerance", verification.tolerance.share},
          {"sizes", verification.sizes},
          {"runs", verification.runs},
          {"outputs", outputs},
          {"optimized_difference",
           verification.optimized_difference ? Json(*verification.optimized_difference) : Json()},
          {"original", measures_json(verification.original)},
          {"result", measures_json(verification.result)},
          {"first_pass", verification.first_pass},
          {"first_value", verification.first_value}};
}

std::string to_json(const Verification& verification) {
  return json_text(verification_json(verification));
}

}  // namespace tare
