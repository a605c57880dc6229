#include "core/analysis/size/rollup.h"
#include "core/ir/queries.h"
#include "core/report/inspect_report.h"
#include "core/report/json.h"

namespace tare {
namespace {

Json kinds_json(const Ledger& ledger) {
  Json kinds = Json::object();
  const BytesByKind bytes = ledger.by_kind();
  for (size_t kind = 0; kind < byte_kind_count; ++kind)
    kinds[std::string(byte_kind_key(static_cast<ByteKind>(kind)))] = bytes[kind];
  return kinds;
}

Json findings_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"kind", finding.kind},
                    {"saving_bytes", finding.saving_bytes},
                    {"title", finding.title},
                    {"explanation", finding.explanation},
                    {"warning", finding.warning},
                    {"fidelity", fidelity_name(finding.fidelity)},
                    {"file_size_only", finding.file_size_only},
                    {"passes", pass_names_json(finding.passes)}});
  }
  return list;
}

Json model_json(const Model& model) {
  const auto ports = [&](const std::vector<ValueInfo>& infos) {
    Json list = Json::array();
    for (const ValueInfo& info : infos)
      list.push_back({{"name", model.value(info.value).name}, {"type", describe(*info.type)}});
    return list;
  };
  Json opsets = Json::object();
  for (const Opset& opset : model.header().opsets)
    opsets[std::string(opset.key())] = opset.version.value_or(0);
  return {{"producer", model.header().producer_name.value_or("")},
          {"producer_version", model.header().producer_version.value_or("")},
          {"ir_version", model.ir_version()},
          {"opsets", opsets},
          {"nodes", model.node_count()},
          {"weights", weights(model).size()},
          {"inputs", ports(*model.graph(main_graph).inputs)},
          {"outputs", ports(*model.graph(main_graph).outputs)}};
}

Json cost_json(const Cost& cost) {
  return {{"parameters", cost.parameters},
          {"multiply_adds", cost.multiply_adds},
          {"activation_bytes", cost.activation_bytes},
          {"is_lower_bound", cost.is_lower_bound()}};
}

Json estimate_json(const CostEstimate& estimate) {
  Json result = cost_json(estimate.total);
  result.update({{"memory_bytes", estimate.memory_bytes()},
                 {"weight_bytes", estimate.weight_bytes},
                 {"peak_activation_bytes", estimate.peak_activation_bytes},
                 {"is_lower_bound", estimate.is_lower_bound()},
                 {"sizes", estimate.sizes},
                 {"unknowns", estimate.unknowns}});
  return result;
}

Json layer_costs_json(const Layers& layers, const CostEstimate& estimate) {
  Json list = Json::array();
  const std::vector<Cost> costs = layer_costs(layers, estimate);
  for (LayerId id{1}; id.index < layers.size(); ++id.index) {
    list.push_back({{"path", layers.path(id)},
                    {"nodes", layers[id].node_count},
                    {"weight_bytes", layers[id].weight_bytes}});
    list.back().update(cost_json(costs[id.index]));
  }
  return list;
}

}  // namespace

Json pass_names_json(const std::vector<const Pass*>& passes) {
  Json names = Json::array();
  for (const Pass* pass : passes) names.push_back(pass->name);
  return names;
}

Json lossy_json(const std::vector<LossyChoice>& choices) {
  Json list = Json::array();
  for (const LossyChoice& choice : choices) {
    list.push_back({{"preset", choice.preset},
                    {"file_bytes", choice.file_bytes},
                    {"advised", choice.is_advised}});
  }
  return list;
}

std::string to_json(const commands::InspectResult& report) {
  const Ledger& ledger = report.size.ledger;
  Json rollups = Json::object();
  for (const RollupBy by :
       {RollupBy::layer, RollupBy::op, RollupBy::element_type, RollupBy::graph, RollupBy::file}) {
    Json& list = rollups[std::string(rollup_key(by))] = Json::array();
    for (const Share& share : roll_up(ledger, by)) {
      list.push_back(
          {{"name", share.label}, {"bytes", share.bytes}, {"wasted_bytes", share.wasted_bytes()}});
    }
  }
  return json_text({{"file_bytes", ledger.total_bytes()},
                    {"headline", headline(report.size)},
                    {"identical_bytes", report.size.exact.file_bytes},
                    {"bytes_by_kind", kinds_json(ledger)},
                    {"findings", findings_json(report.size.findings)},
                    {"optimized",
                     {{"file_bytes", report.size.after.total_bytes()},
                      {"passes", pass_names_json(report.size.all_passes)},
                      {"bytes_by_kind", kinds_json(report.size.after)},
                      {"estimate", estimate_json(report.cost_after)}}},
                    {"lossy", lossy_json(report.size.lossy)},
                    {"estimate", estimate_json(report.cost)},
                    {"model", model_json(*ledger.model)},
                    {"warnings", ledger.model->origin().warnings},
                    {"bytes_by", rollups},
                    {"layers", layer_costs_json(ledger.layers, report.cost)}});
}

}  // namespace tare
