#include "core/report/precision_report.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/report/json.h"

namespace tare {
namespace {

/// By domain: the operators that are neither ONNX's nor the model's own functions.
std::map<std::string, std::set<std::string>> foreign_operators(const Model& model) {
  std::map<std::string, std::set<std::string>> found;
  const FunctionIndex functions(model);
  for (const NodeId id : editable_nodes(model)) {
    const Node& node = model.node(id);
    if (!node.is_standard() && !node.domain.starts_with("ai.onnx.") && !functions.callee(node))
      found[node.domain].insert(node.op_type);
  }
  return found;
}

std::string scheme_text(const WeightPrecision& weight) {
  return weight.block == 0 ? std::string(weight.form)
                           : fmt::format("{}, blocks of {}", weight.form, weight.block);
}

std::string share_text(const std::optional<double>& share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "";
}

std::string schemes_table(const PrecisionReport& report) {
  std::map<std::pair<int, std::string>, std::pair<uint64_t, double>> groups;
  for (const WeightPrecision& weight : report.weights) {
    auto& [count, share] = groups[{weight.bits, scheme_text(weight)}];
    ++count;
    share += weight.error_share.value_or(0);
  }
  const bool has_shares = report.predicted_error.has_value();
  TextTable table("rlrr");
  table.add({"Bits", "Form", "Weights", has_shares ? "Share of the error" : ""});
  for (const auto& [scheme, sums] : groups) {
    table.add({std::to_string(scheme.first), scheme.second, format_count(sums.first),
               has_shares ? share_text(sums.second) : ""});
  }
  return table.render();
}

std::string layers_table(std::vector<WeightPrecision> weights) {
  constexpr size_t most_rows = 10;
  std::ranges::stable_sort(weights, std::greater(), &WeightPrecision::error_share);
  TextTable table("llrr");
  table.add({"Layer", "Weight", "Bits", "Share of the error"});
  for (const WeightPrecision& weight :
       std::span(weights).first(std::min(most_rows, weights.size())))
    table.add(
        {weight.layer, weight.name, std::to_string(weight.bits), share_text(weight.error_share)});
  return table.render() + (weights.size() > most_rows
                               ? fmt::format("  And {} with less; --json and --html list all.\n",
                                             counted(weights.size() - most_rows, "weight"))
                               : "");
}

}  // namespace

std::string to_text(const PrecisionReport& report) {
  if (report.weights.empty()) return "";
  return fmt::format("Precisions\n{}\n{}", schemes_table(report),
                     report.predicted_error > 0 ? layers_table(report.weights) + "\n" : "");
}

Json precision_json(const PrecisionReport& report) {
  Json weights = Json::array();
  for (const WeightPrecision& weight : report.weights) {
    weights.push_back({{"name", weight.name},
                       {"layer", weight.layer},
                       {"values", weight.values},
                       {"bits", weight.bits},
                       {"block", weight.block},
                       {"form", weight.form},
                       {"error_share", weight.error_share ? Json(*weight.error_share) : Json()},
                       {"raised", weight.is_raised}});
  }
  Json curve = Json::array();
  for (const CurvePoint& point : report.curve)
    curve.push_back({{"bytes", point.bytes}, {"error", point.error}});
  return {{"inputs", report.inputs ? Json(inputs_name(*report.inputs)) : Json()},
          {"predicted_error", report.predicted_error ? Json(*report.predicted_error) : Json()},
          {"weights", weights},
          {"curve", curve}};
}

std::string needs_text(const Model& model) {
  std::vector<std::string> parts;
  for (const auto& [domain, operators] : foreign_operators(model)) {
    parts.push_back(fmt::format(
        "{}, for {}", domain == runtime_domain ? "ONNX Runtime" : "a runtime with " + domain,
        fmt::join(operators, ", ")));
  }
  return parts.empty() ? fmt::format("The result has only ONNX's own operators, of opset {}.",
                                     opset_version(model, main_graph).value_or(0))
                       : fmt::format("The result needs {}.", fmt::join(parts, "; and "));
}

Json needs_json(const Model& model) {
  return {{"opset", opset_version(model, main_graph).value_or(0)},
          {"operators", foreign_operators(model)},
          {"text", needs_text(model)}};
}

}  // namespace tare
