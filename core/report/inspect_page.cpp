#include "core/report/inspect_page.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/ir/queries.h"
#include "core/report/json.h"
#include "core/report/precision_report.h"
#include "core/report/size_charts.h"

namespace tare {

/// The page in resources/report, up to its data and from there on. The build defines these.
extern const std::string_view page_before_data;
extern const std::string_view page_after_data;

namespace {

/// These keep the page small enough to attach, whatever the model.
constexpr size_t most_page_tiles = 12'000;
constexpr size_t most_page_bars = 10;
constexpr size_t most_page_steps = 500;
constexpr size_t most_page_layers = 12;

void collect_sizes(const SizeNode& node, std::vector<uint64_t>& sizes) {
  sizes.push_back(node.bytes);
  for (const SizeNode& child : node.children) collect_sizes(child, sizes);
}

/// The size that a node must exceed to be listed by itself.
uint64_t tile_threshold(const SizeNode& root) {
  std::vector<uint64_t> sizes;
  collect_sizes(root, sizes);
  if (sizes.size() <= most_page_tiles) return 0;
  std::ranges::nth_element(sizes, sizes.begin() + most_page_tiles, std::greater());
  return sizes[most_page_tiles];
}

/// [label, bytes, kind] for a leaf, and [label, bytes, children] otherwise.
Json page_tree(const SizeNode& node, uint64_t threshold) {
  if (node.children.empty()) return Json::array({printable(node.label), node.bytes, node.kind});
  Json children = Json::array();
  std::span<const SizeNode> rest = node.children;
  for (; !rest.empty() && rest.front().bytes > threshold; rest = rest.subspan(1)) {
    children.push_back(page_tree(rest.front(), threshold));
  }
  for (size_t kind = 0; const uint64_t bytes : bytes_by_kind(rest)) {
    const std::string_view title = byte_kind_title(static_cast<ByteKind>(kind));
    if (bytes > 0) children.push_back({fmt::format("{} (smaller items)", title), bytes, kind});
    ++kind;
  }
  return Json::array({printable(node.label), node.bytes, std::move(children)});
}

Json page_kinds(const Ledger& ledger) {
  Json kinds = Json::array();
  for (const uint64_t bytes : ledger.by_kind()) {
    const auto kind = static_cast<ByteKind>(kinds.size());
    kinds.push_back({{"title", byte_kind_title(kind)},
                     {"colour", fmt::format("#{:06x}", kind_colour(kind))},
                     {"waste", is_waste(kind)},
                     {"bytes", bytes}});
  }
  return kinds;
}

Json page_findings(const SizeReport& size) {
  Json findings = Json::array();
  for (const Finding& finding : size.findings) {
    findings.push_back({{"title", finding.title},
                        {"explanation", printable(finding.explanation)},
                        {"warning", printable(finding.warning)},
                        {"saving", finding.saving_bytes},
                        {"fidelity", fidelity_name(finding.fidelity)},
                        {"fileOnly", finding.file_size_only},
                        {"passes", pass_names_json(finding.passes)}});
  }
  return findings;
}

Json page_rollups(const SizeReport& size) {
  Json rollups = Json::object();
  for (const RollupBy by : all_rollups) {
    Json& bars = rollups[std::string(rollup_key(by))] = Json::array();
    const Ledger* after = size.findings.empty() ? nullptr : &size.after;
    for (const SizeBar& bar : size_bars(size.ledger, after, by, most_page_bars)) {
      bars.push_back({{"label", printable(bar.label)},
                      {"bytes", bar.bytes},
                      {"kinds", bar.by_kind},
                      {"after", bar.bytes_after ? Json(*bar.bytes_after) : Json()}});
    }
  }
  return rollups;
}

Json page_cost(const Cost& cost) {
  return {{"parameters", format_quantity(cost.parameters)},
          {"multiplyAdds",
           format_estimate(cost.multiply_adds, cost.lacks_multiply_adds, format_quantity)},
          {"activationBytes", cost.activation_bytes},
          {"lacksActivationBytes", cost.lacks_activation_bytes}};
}

Json page_estimate(const Ledger& ledger, const CostEstimate& estimate) {
  Json steps = Json::array();
  for (const size_t index : peak_steps(estimate.steps, most_page_steps)) {
    const MemoryStep& step = estimate.steps[index];
    steps.push_back({index, step.live_bytes, printable(node_label(*ledger.model, step.node))});
  }
  return {{"fileBytes", ledger.total_bytes()},
          {"memoryBytes", estimate.memory_bytes()},
          {"weightBytes", estimate.weight_bytes},
          {"peakBytes", estimate.peak_activation_bytes},
          {"lacks",
           {{"memoryBytes", estimate.lacks_memory_bytes()},
            {"weightBytes", estimate.lacks_weight_bytes},
            {"peakBytes", estimate.lacks_peak_bytes}}},
          {"total", page_cost(estimate.total)},
          {"stepCount", estimate.steps.size()},
          {"steps", std::move(steps)}};
}

/// [name, depth, cost] of the dearest layers, each after the one that holds it.
Json page_layer_costs(const Layers& layers, const CostEstimate& estimate) {
  const std::vector<Cost> costs = layer_costs(layers, estimate);
  std::vector<LayerId> chosen;
  for (uint32_t index = 1; index < layers.size(); ++index) chosen.push_back({index});
  std::ranges::stable_sort(chosen, std::greater(), [&](LayerId id) {
    return std::pair(costs[id.index].multiply_adds, costs[id.index].parameters);
  });
  chosen.resize(std::min(chosen.size(), most_page_layers));
  std::ranges::sort(chosen);
  Json rows = Json::array();
  for (const LayerId id : chosen) {
    rows.push_back({printable(layers[id].name), layers[id].depth, page_cost(costs[id.index])});
  }
  return rows;
}

Json page_result(const commands::OptimizeResult& result) {
  const Outcome& outcome = result.outcome;
  PrecisionReport report = outcome.precision.value_or(PrecisionReport());
  for (WeightPrecision& weight : report.weights) {
    weight.name = printable(weight.name);
    weight.layer = printable(weight.layer);
  }
  Json data = precision_json(report);
  data["bytes"] = outcome.after.file_bytes;
  const Verification* verification = result.save.verification();
  data["verdict"] = verification != nullptr ? printable(summarize(*verification)) : "Not verified.";
  data["needs"] = printable(needs_text(*outcome.model));
  return data;
}

Json page_data(const commands::InspectResult& report) {
  const Ledger& ledger = report.size.ledger;
  const Model& model = *ledger.model;
  const SizeNode tree = size_tree(ledger);
  Json sizes = Json::array();
  for (const auto& [name, size] : report.cost.sizes) {
    sizes.push_back(fmt::format("{} = {}", printable(name), size));
  }
  Json unknowns = Json::array();
  for (const std::string& unknown : report.cost.unknowns) unknowns.push_back(printable(unknown));
  return {{"version", version()},
          {"name", printable(ledger.files.front().name)},
          {"producer", printable(model.header().producer_name.value_or("") + ' ' +
                                 model.header().producer_version.value_or(""))},
          {"nodes", counted(model.node_count(), "node")},
          {"headline", headline(report.size)},
          {"kinds", page_kinds(ledger)},
          {"findings", page_findings(report.size)},
          {"lossy", lossy_json(report.size.lossy)},
          {"allPasses", pass_names_json(report.size.all_passes)},
          {"tree", page_tree(tree, tile_threshold(tree))},
          {"rollups", page_rollups(report.size)},
          {"sizes", std::move(sizes)},
          {"unknowns", std::move(unknowns)},
          {"now", page_estimate(ledger, report.cost)},
          {"after", page_estimate(report.size.after, report.cost_after)},
          {"layers", page_layer_costs(ledger.layers, report.cost)}};
}

}  // namespace

std::string to_html(const commands::InspectResult& report,
                    const commands::OptimizeResult* optimized) {
  Json data = page_data(report);
  if (optimized != nullptr) data["result"] = page_result(*optimized);
  std::string page(page_before_data);
  // Only a "<" can end a script element, and JSON has it only inside strings.
  for (const char letter : data.dump(-1, ' ', true, Json::error_handler_t::replace)) {
    if (letter == '<') {
      page += "\\u003c";
    } else {
      page += letter;
    }
  }
  return page += page_after_data;
}

}  // namespace tare
