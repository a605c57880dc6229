#include "core/report/measure_report.h"

#include <algorithm>
#include <map>

#include "core/analysis/diff/matching.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/ir/queries.h"
#include "core/report/json.h"
#include "core/report/verify_report.h"

namespace tare {
namespace {

struct Timed {
  std::string name;
  std::string op;
  double seconds = 0;
};

std::vector<Timed> slowest_first(std::vector<Timed> rows) {
  std::ranges::stable_sort(rows, std::greater(), &Timed::seconds);
  return rows;
}

std::vector<Timed> timed_nodes(const Profile& profile) {
  std::vector<Timed> rows;
  for (const NodeId node : operator_nodes(*profile.model))
    rows.push_back({node_label(*profile.model, node), profile.model->node(node).op_type,
                    profile.node_seconds[node.index]});
  return slowest_first(std::move(rows));
}

std::vector<Timed> timed_operators(const Profile& profile) {
  std::map<std::string, double> sums;
  for (const Timed& node : timed_nodes(profile)) sums[node.op] += node.seconds;
  std::vector<Timed> rows;
  rows.reserve(sums.size());
  for (const auto& [op, seconds] : sums) rows.push_back({op, "", seconds});
  return slowest_first(std::move(rows));
}

std::vector<Timed> timed_layers(const Profile& profile) {
  const Layers layers(*profile.model);
  const std::vector<double> sums = sum_by_layer(layers, profile.node_seconds);
  std::vector<Timed> rows;
  for (uint32_t index = 1; index < layers.size(); ++index)
    rows.push_back({layers.path(LayerId{index}), "", sums[index]});
  return slowest_first(std::move(rows));
}

/// With two models, rows of one name stand side by side.
std::string time_table(const commands::ProfileResult& result, const char* heading,
                       std::vector<Timed> (*rows_of)(const Profile&)) {
  constexpr size_t most_rows = 10;
  const bool has_two = result.profiles.size() > 1;
  std::map<std::string, std::array<double, 2>> times;
  for (size_t side = 0; side < result.profiles.size(); ++side) {
    for (const Timed& row : rows_of(result.profiles[side])) times[row.name].at(side) += row.seconds;
  }
  std::vector<Timed> order;
  for (const auto& [name, both] : times) {
    if (std::ranges::max(both) > 0) order.push_back({name, "", std::ranges::max(both)});
  }
  if (order.empty()) return "";
  order = slowest_first(std::move(order));
  order.resize(std::min(order.size(), most_rows));
  const auto cell = [](double seconds) { return seconds > 0 ? format_seconds(seconds) : "–"; };
  TextTable table("lrr");
  table.add({heading, has_two ? "A" : "Time", has_two ? "B" : "Share"});
  for (const Timed& row : order) {
    const auto [first, second] = times[row.name];
    table.add({row.name, cell(first),
               has_two ? cell(second)
                       : fmt::format("{:.1f}%", 100 * first / result.profiles[0].seconds)});
  }
  return table.render() + "\n";
}

Json profile_json(const Profile& profile) {
  Json nodes = Json::array();
  for (const Timed& node : timed_nodes(profile))
    nodes.push_back({{"name", node.name}, {"op", node.op}, {"seconds", node.seconds}});
  Json layers = Json::array();
  for (const Timed& layer : timed_layers(profile))
    layers.push_back({{"path", layer.name}, {"seconds", layer.seconds}});
  return {
      {"seconds", profile.seconds}, {"sizes", profile.sizes}, {"nodes", nodes}, {"layers", layers}};
}

}  // namespace

std::string to_text(const commands::ProfileResult& result) {
  const Profile& first = result.profiles.at(0);
  std::string text = time_table(result, "Operator", timed_operators) +
                     time_table(result, "Layer", timed_layers) +
                     time_table(result, "Node", timed_nodes);
  text += fmt::format("One run takes {}", format_seconds(first.seconds));
  if (result.profiles.size() > 1) {
    const double other = result.profiles[1].seconds;
    text += fmt::format(" for A and {} for B, which is {:.2f} of that", format_seconds(other),
                        other / first.seconds);
  }
  return fmt::format("{}, on {}{}.\n", text,
                     result.threads > 0 ? counted(result.threads, "thread") : "all cores",
                     sizes_text(first.sizes));
}

std::string to_json(const commands::ProfileResult& result) {
  Json json = profile_json(result.profiles.at(0));
  json["other"] = result.profiles.size() > 1 ? profile_json(result.profiles[1]) : Json();
  return json_text(json);
}

std::string to_text(const commands::ValuesResult& result) {
  constexpr size_t most_rows = 40;
  TextTable table("llrrrl");
  table.add({"Value", "Type", "Least", "Most", "Mean"});
  for (const auto& [name, tensor, figures] :
       std::span(result.arrays).first(std::min(result.arrays.size(), most_rows))) {
    std::vector<std::string> row{name, describe(*tensor)};
    if (figures && figures->finite() > 0) {
      for (const double figure : {figures->min, figures->max, figures->mean})
        row.push_back(fmt::format("{:.4g}", figure));
    }
    row.resize(5);
    if (figures && figures->finite() < figures->count)
      row.push_back(format_count(figures->count - figures->finite()) + " not finite");
    table.add(std::move(row));
  }
  if (result.arrays.size() > most_rows)
    table.add({fmt::format("and {} more", result.arrays.size() - most_rows)});
  std::string text = table.render() + "\n";
  for (const std::string& name : result.never_computed)
    text += fmt::format("Note: \"{}\" was not computed on these inputs.\n", printable(name));
  text += fmt::format("On {} inputs{}.\n", result.has_given_inputs ? "the given" : "generated",
                      sizes_text(result.sizes));
  return result.destination
             ? text + fmt::format("Wrote {}\n", printable(result.destination->string()))
             : text;
}

std::string to_json(const commands::ValuesResult& result) {
  Json values = Json::array();
  for (const auto& [name, tensor, figures] : result.arrays) {
    Json value{{"name", name}, {"type", type_name(tensor->type)}, {"shape", tensor->dims}};
    const bool has_figures = figures && figures->finite() > 0;
    value["min"] = has_figures ? Json(figures->min) : Json();
    value["max"] = has_figures ? Json(figures->max) : Json();
    value["mean"] = has_figures ? Json(figures->mean) : Json();
    value["not_finite"] = figures ? figures->count - figures->finite() : 0;
    values.push_back(std::move(value));
  }
  return json_text(
      {{"values", values}, {"never_computed", result.never_computed}, {"sizes", result.sizes}});
}

}  // namespace tare
