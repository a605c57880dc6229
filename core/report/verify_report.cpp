#include "core/report/verify_report.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/report/json.h"

namespace tare {
namespace {

std::string outputs_table(const Verification& verification) {
  constexpr size_t most_rows = 12;
  std::vector<OutputComparison> outputs = verification.outputs;
  // All caches have one figure, that of the next step.
  const auto is_sound_cache = [](const OutputComparison& output) {
    return output.measure == Measure::cache && output.mismatch.empty() && output.new_nans == 0;
  };
  if (const auto caches = std::ranges::count_if(outputs, is_sound_cache); caches > 1) {
    OutputComparison all = *std::ranges::find_if(outputs, is_sound_cache);
    all.name = counted(caches, "cache");
    for (const OutputComparison& output : outputs) {
      if (is_sound_cache(output)) all.merge(output);
    }
    std::erase_if(outputs, is_sound_cache);
    outputs.push_back(all);
  }
  for (OutputComparison value : verification.before_choices | std::views::take(3)) {
    value.name += " (before a choice)";
    value.max_absolute = NAN;
    outputs.push_back(value);
  }
  std::ranges::stable_partition(outputs,
                                [](const OutputComparison& output) { return !output.close; });
  TextTable table("lrlrrrl");
  table.add({"Output", "Error", "Measure", "Agreement", "Max absolute", "Cosine"});
  for (const OutputComparison& output :
       std::span(outputs).first(std::min(outputs.size(), most_rows))) {
    if (!output.mismatch.empty()) {
      table.add({output.name, "", "", "", "", "", output.mismatch});
      continue;
    }
    const bool has_elements = !std::isnan(output.max_absolute);
    table.add({output.name, output.error ? fmt::format("{:.3g}", *output.error) : "",
               output.error ? std::string(measure_label(output.measure)) : "",
               output.agreement ? fmt::format("{:.1f}%", 100 * *output.agreement) : "",
               has_elements ? fmt::format("{:.3g}", output.max_absolute) : "",
               has_elements ? fmt::format("{:.6f}", output.cosine) : "",
               output.new_nans > 0 ? counted(output.new_nans, "new NaN")
               : output.close      ? ""
                                   : "differs"});
  }
  if (outputs.size() > most_rows)
    table.add({fmt::format("and {} more", outputs.size() - most_rows)});
  return table.render() + "\n";
}

std::string causes_table(const std::vector<Cause>& causes) {
  constexpr size_t most_rows = 10;
  if (causes.empty()) return "";
  TextTable table("llrl");
  table.add({"Where the error arises", "Operator", "Own error"});
  for (const Cause& cause : std::span(causes).first(std::min(causes.size(), most_rows)))
    table.add({cause.name, cause.op_type, fmt::format("{:.3g}", cause.error),
               cause.is_shared ? "with the nodes around it" : ""});
  if (causes.size() > most_rows) table.add({fmt::format("and {} more", causes.size() - most_rows)});
  return table.render() + "\n";
}

std::string measures_table(const RunMeasures& original, const RunMeasures& result) {
  TextTable table("lrrr");
  const auto add_time = [&](const char* label, double before, double after) {
    table.add({label, format_seconds(before), format_seconds(after),
               before > 0 ? fmt::format("{:.2f}×", after / before) : ""});
  };
  table.add({"Measured", "Original", "Result"});
  const bool has_tokens = original.token_seconds && result.token_seconds;
  add_time(has_tokens ? "Prompt" : "Time", original.run_seconds, result.run_seconds);
  if (has_tokens) add_time("One new token", *original.token_seconds, *result.token_seconds);
  add_time("Load time", original.load_seconds, result.load_seconds);
  table.add({"Peak memory", format_bytes(original.peak_bytes), format_bytes(result.peak_bytes)});
  return table.render();
}

Json or_null(const std::optional<double>& figure) {
  return figure ? Json(*figure) : Json();
}

Json output_json(const OutputComparison& output) {
  return {{"name", output.name},
          {"close", output.close},
          {"error", or_null(output.error)},
          {"measure", measure_name(output.measure)},
          {"agreement", or_null(output.agreement)},
          {"max_absolute", output.max_absolute},
          {"max_relative", output.max_relative},
          {"cosine", output.cosine},
          {"new_nans", output.new_nans},
          {"mismatch", output.mismatch},
          {"lengths", output.length_change
                          ? Json{output.length_change->first, output.length_change->second}
                          : Json()}};
}

Json measures_json(const std::optional<RunMeasures>& measures) {
  if (!measures) return nullptr;
  return {{"load_seconds", measures->load_seconds},
          {"run_seconds", measures->run_seconds},
          {"token_seconds", or_null(measures->token_seconds)},
          {"peak_bytes", measures->peak_bytes}};
}

}  // namespace

std::string format_seconds(double seconds) {
  return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1000)
                          : fmt::format("{:.2f} s", seconds);
}

std::string_view measure_label(Measure measure) {
  constexpr std::array labels{"noise over signal", "KL divergence", "labels changed",
                              "KL of the next step"};
  return labels[static_cast<size_t>(measure)];
}

std::string sizes_text(const InputSizes& sizes) {
  std::string text;
  for (const auto& [name, size] : sizes) text += fmt::format(", {}={}", printable(name), size);
  return text;
}

std::string conditions_text(const Verification& verification) {
  using Inputs = Verification::Inputs;
  const std::string inputs =
      verification.inputs == Inputs::own_text
          ? "the model's own text"
          : counted(verification.runs,
                    verification.inputs == Inputs::given ? "given sample" : "generated sample");
  const std::string held_out =
      verification.held_out_runs > 0
          ? fmt::format(" Errors are from the {} that calibration did not see.",
                        verification.held_out_runs)
          : "";
  return fmt::format("On {}{}.{}", inputs, sizes_text(verification.sizes), held_out);
}

std::string to_text(const Verification& verification) {
  std::string text;
  if (verification.original && verification.result) {
    text = fmt::format("{}{}{}  {}\n\n", outputs_table(verification),
                       causes_table(verification.causes),
                       measures_table(*verification.original, *verification.result),
                       conditions_text(verification));
  }
  return text + printable(summarize(verification)) + "\n";
}

Json verification_json(const Verification& verification) {
  Json outputs = Json::array();
  for (const OutputComparison& output : verification.outputs)
    outputs.push_back(output_json(output));
  Json before_choices = Json::array();
  for (const OutputComparison& value : verification.before_choices)
    before_choices.push_back({{"name", value.name},
                              {"error", or_null(value.error)},
                              {"measure", measure_name(value.measure)}});
  Json causes = Json::array();
  for (const Cause& cause : verification.causes)
    causes.push_back({{"name", cause.name},
                      {"op", cause.op_type},
                      {"error", cause.error},
                      {"shared", cause.is_shared}});
  return {{"verdict", verdict_name(verification.verdict)},
          {"reason", verification.reason},
          {"error", or_null(verification.error)},
          {"max_error", or_null(verification.max_error)},
          {"tolerance", verification.tolerance.value_or(Tolerance()).share},
          {"inputs", inputs_name(verification.inputs)},
          {"sizes", verification.sizes},
          {"runs", verification.runs},
          {"held_out_runs", verification.held_out_runs},
          {"outputs", outputs},
          {"before_choices", before_choices},
          {"causes", causes},
          {"optimized_difference", or_null(verification.optimized_difference)},
          {"time_ratio", or_null(verification.time_ratio())},
          {"original", measures_json(verification.original)},
          {"result", measures_json(verification.result)},
          {"first_pass", verification.first_pass},
          {"first_value", verification.first_value}};
}

std::string to_json(const Verification& verification) {
  return json_text(verification_json(verification));
}

}  // namespace tare
