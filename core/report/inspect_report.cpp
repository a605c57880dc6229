#include "core/report/inspect_report.h"

#include <array>

#include <fmt/format.h>

#include "core/analysis/size/rollup.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

std::string model_section(const Model& model, const CostEstimate& cost) {
  const Header& header = model.header();
  TextTable table("ll");
  if (!header.producer_name.value_or("").empty())
    table.add({"Producer", *header.producer_name + " " + header.producer_version.value_or("")});
  std::string format = fmt::format("IR {}", model.ir_version());
  for (const Opset& opset : header.opsets)
    format += fmt::format(", {} {}", opset.key().empty() ? "opset" : opset.key(),
                          opset.version.value_or(0));
  table.add({"Format", format});
  table.add({"Graph", fmt::format("{}, {}, {} parameters", counted(model.node_count(), "node"),
                                  counted(weights(model).size(), "weight"),
                                  format_quantity(cost.total.parameters))});
  const auto add_ports = [&](const char* title, std::vector<ValueInfo> ports) {
    constexpr size_t most_ports = 6;
    std::erase_if(ports, [&](const ValueInfo& port) {
      return model.value(port.value).is_initializer() && !model.value(port.value).is_output();
    });
    for (size_t i = 0; i < std::min(ports.size(), most_ports); ++i) {
      table.add({i == 0 ? title : "",
                 model.value(ports[i].value).name + ": " + describe(*ports[i].type)});
    }
    if (ports.size() > most_ports)
      table.add({"", fmt::format("and {} more", ports.size() - most_ports)});
  };
  add_ports("Inputs", *model.graph(main_graph).inputs);
  add_ports("Outputs", *model.graph(main_graph).outputs);
  return "Model\n" + table.render();
}

std::string shares_section(const Ledger& ledger, RollupBy by, size_t most_rows) {
  const std::vector<Share> shares = roll_up(ledger, by);
  if (shares.size() < 2) return "";
  TextTable table("rrl");
  const auto add = [&](uint64_t bytes, std::string label) {
    table.add({format_bytes(bytes),
               fmt::format("{:.1f}%", 100 * static_cast<double>(bytes) /
                                          static_cast<double>(ledger.total_bytes())),
               std::move(label)});
  };
  const size_t shown = shares.size() <= most_rows + 1 ? shares.size() : most_rows;
  uint64_t rest = ledger.total_bytes();
  for (const Share& share : std::span(shares).first(shown)) {
    add(share.bytes, share.label);
    rest -= share.bytes;
  }
  if (shown < shares.size()) add(rest, format_count(shares.size() - shown) + " others");
  return fmt::format("\nBytes by {}\n{}", rollup_key(by), table.render());
}

std::string wrapped(std::string_view text, size_t indent) {
  constexpr size_t width = 100;
  std::string lines;
  while (!text.empty()) {
    const size_t end = indent + text.size() <= width
                           ? text.size()
                           : std::min(text.rfind(' ', width - indent), text.size());
    lines += std::string(indent, ' ') + printable(text.substr(0, end)) + "\n";
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string pass_list(const std::vector<const Pass*>& passes) {
  std::vector<std::string_view> names;
  names.reserve(passes.size());
  for (const Pass* pass : passes) names.push_back(pass->name);
  return names.empty() ? "--preset none" : fmt::format("--only {}", fmt::join(names, ","));
}

std::string findings_section(const SizeReport& size) {
  if (size.ledger.model->origin().data_missing)
    return "Savings cannot be priced while weights are missing.\n";
  if (size.findings.empty()) return "Tare finds nothing to save without changing precision.\n";
  std::string text = "What could be saved\n";
  for (const Finding& finding : size.findings) {
    text += fmt::format(
        "  {:>8}  {} ({}{}{})\n", format_bytes(finding.saving_bytes), finding.title,
        finding.passes.empty() ? "" : fmt::format("{}: ", finding.passes.back()->name),
        fidelity_name(finding.fidelity), finding.file_size_only ? ", file size only" : "");
    // Small change does not earn a paragraph.
    if (finding.saving_bytes >= size.ledger.total_bytes() / 100)
      text += wrapped(finding.explanation, 12);
    if (!finding.warning.empty()) text += wrapped("Warning: " + finding.warning, 12);
  }
  if (!is_next_to_nothing(size.ledger.total_bytes(), size.exact.file_bytes)) {
    text += fmt::format(
        "  With identical outputs it takes {} ({}):\n    tare optimize MODEL -o OUT --preset "
        "identical\n",
        format_bytes(size.exact.file_bytes),
        format_change(size.ledger.total_bytes(), size.exact.file_bytes));
  }
  return text + fmt::format(
                    "  Savings overlap. Together{} they leave {} ({}):\n    tare optimize MODEL -o "
                    "OUT {}\n",
                    std::ranges::any_of(size.findings, &Finding::drops_names)
                        ? ", with names and layers kept,"
                        : "",
                    format_bytes(size.after.total_bytes()),
                    format_change(size.ledger.total_bytes(), size.after.total_bytes()),
                    pass_list(size.all_passes));
}

std::string lossy_section(const SizeReport& size) {
  if (size.lossy.empty()) return "";
  TextTable table("lrrl");
  for (const LossyChoice& choice : size.lossy) {
    table.add({fmt::format("--preset {}", choice.preset),
               "about " + format_bytes(choice.file_bytes),
               format_change(size.ledger.total_bytes(), choice.file_bytes),
               choice.is_advised ? "" : "gains little here"});
  }
  return "\nWith fewer bits (lossy; --max-size gives any size between)\n" + table.render();
}

std::string memory_section(const commands::InspectResult& report) {
  std::vector<std::string> sizes;
  for (const auto& [name, size] : report.cost.sizes)
    sizes.push_back(fmt::format("{}={}", printable(name), size));
  TextTable table("lrr");
  table.add({"", "Now", "Optimized"});
  const auto column = [](const CostEstimate& cost) {
    return std::array{
        format_estimate(cost.weight_bytes, cost.lacks_weight_bytes, format_bytes),
        format_estimate(cost.peak_activation_bytes, cost.lacks_peak_bytes, format_bytes),
        format_estimate(cost.memory_bytes(), cost.lacks_memory_bytes(), format_bytes),
        format_estimate(cost.total.multiply_adds, cost.total.lacks_multiply_adds, format_quantity)};
  };
  const auto now = column(report.cost);
  const auto optimized = column(report.cost_after);
  constexpr std::array labels{"Weights held", "Peak activations", "Memory", "Multiply-adds"};
  for (size_t row = 0; row < labels.size(); ++row)
    table.add({labels[row], now[row], optimized[row]});
  std::string text =
      fmt::format("\nAt run time (an estimate{}{})\n{}", sizes.empty() ? "" : ", for ",
                  fmt::join(sizes, ", "), table.render());
  for (const std::string& unknown : report.cost.unknowns) text += wrapped(unknown, 2);
  return text;
}

}  // namespace

std::string to_text(const commands::InspectResult& report) {
  const Ledger& ledger = report.size.ledger;
  std::string text =
      fmt::format("{}\n{}\n\n{}\n{}", printable(ledger.files[0].name), headline(report.size),
                  findings_section(report.size) + lossy_section(report.size),
                  model_section(*ledger.model, report.cost));
  text += shares_section(ledger, RollupBy::kind, byte_kind_count);
  for (const RollupBy by :
       {RollupBy::layer, RollupBy::op, RollupBy::element_type, RollupBy::graph, RollupBy::file}) {
    text += shares_section(ledger, by, 4);
  }
  return text + memory_section(report);
}

}  // namespace tare
