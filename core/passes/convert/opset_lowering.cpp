#include "core/passes/convert/opset_lowering.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "core/ir/queries.h"
#include "core/onnx/newer_opsets.h"
#include "core/onnx/schemas.h"
#include "core/passes/convert/load_trial.h"
#include "core/passes/convert/opset_downgrades.h"
#include "core/passes/convert/opset_formulas.h"
#include "core/passes/convert/opset_upgrades.h"

namespace tare {
namespace {

int64_t ir_version_of(ElementType type) {
  // By their numbers in the format: float8, then 4-bit integers, float4, float8e8m0, 2-bit
  // integers.
  constexpr std::array first_types{17, 21, 23, 24, 25, 27};
  const auto later = std::ranges::upper_bound(first_types, static_cast<int>(type));
  return later == first_types.begin() ? 0 : 8 + (later - first_types.begin());
}

int64_t ir_version_of(const Type& type) {
  const bool is_plain = type.kind != Type::Kind::optional && type.kind != Type::Kind::sparse_tensor;
  return std::max({ir_version_of(type.element), type.inner ? ir_version_of(*type.inner) : 0,
                   int64_t{is_plain ? 0 : 8}});
}

/// What the model needs apart from its opset. Before IR 4, every weight would have to be an input.
int64_t least_ir_version(const Model& model) {
  int64_t least = model.header().trainings.empty() ? 4 : 7;
  const auto need = [&](int64_t version) { least = std::max(least, version); };
  for (const Function& function : model.functions()) {
    const bool is_overload = !function.overload.value_or("").empty();
    need(is_overload ? 10 : function.attribute_defaults.empty() ? 8 : 9);
  }
  for_each_tensor(model, [&](const TensorPtr& tensor) { need(ir_version_of(tensor->type)); });
  for (ValueId value{0}; value.index < model.value_limit(); ++value.index) {
    if (!model.contains(value)) continue;
    need(ir_version_of(*model.value(value).type));
    if (model.value(value).sparse_initializer) need(6);
  }
  return least;
}

class Lowering {
 public:
  Lowering(const PassContext& context, int64_t target)
      : context_(context),
        model_(context.model),
        base_(context.editor.base()),
        rewriter_(context),
        target_(target) {}

  /// Leaves a broken model if a node cannot be converted.
  void convert_all() {
    for (const NodeId id : newer_nodes()) {
      if (schema_fit(model_, model_.node(id)) == SchemaFit::unknown) {
        refuse(id, newer_opset_reason);
      } else if (has_formula(model_.node(id), target_)) {
        convert(id, [&](Rewrite& rewrite) {
          spell_out(rewrite, rewriter_.view(id));
          return true;
        });
      }
    }
    const Facts facts = infer_facts(model_, {Trust::proof}, context_.progress);
    const std::vector<NodeId> nodes = newer_nodes();
    lower_imports();
    for (const NodeId id : nodes) {
      if (!model_.contains(id) || refused_.contains(origin_of(id))) continue;
      convert(id,
              [&](Rewrite& rewrite) { return downgrade_node(rewrite, base_, model_, id, facts); });
    }
    lower_ir_version();
  }

  /// As skips, after convert_all().
  std::vector<Change> find_obstacles() && {
    check_against_schemas();
    if (const std::string failure = obstacles_.empty() ? new_load_failure(context_) : "";
        !failure.empty()) {
      obstacles_.push_back({.action = Change::Action::skipped,
                            .subject = Change::Subject::opset,
                            .graph = main_graph,
                            .name = "ai.onnx",
                            .reason = "ONNX Runtime would not load the lowered model: " + failure});
    }
    return std::move(obstacles_);
  }

 private:
  std::vector<NodeId> newer_nodes() const {
    const FunctionIndex functions(model_);
    std::vector<NodeId> nodes;
    for (const GraphId graph : model_.graphs()) {
      if (opset_version(model_, graph).value_or(0) <= target_) continue;
      std::ranges::copy_if(model_.nodes(graph), std::back_inserter(nodes), [&](NodeId id) {
        return model_.node(id).is_standard() && !functions.callee(model_.node(id));
      });
    }
    return nodes;
  }

  NodeId origin_of(NodeId id) const { return origins_.contains(id) ? origins_.at(id) : id; }

  void refuse(NodeId id, const std::string& reason) {
    const NodeId origin = origin_of(id);
    if (!refused_.insert(origin).second) return;
    obstacles_.push_back({.action = Change::Action::skipped,
                          .node = origin,
                          .graph = base_.node(origin).graph,
                          .name = node_label(base_, origin),
                          .reason = fmt::format("{} cannot be lowered, because {}",
                                                base_.node(origin).op_type, reason)});
  }

  /// `edit` returns whether it changed anything, and refuses through the Rewrite.
  void convert(NodeId id, const std::function<bool(Rewrite&)>& edit) {
    context_.progress.check();
    const uint32_t first_new = model_.node_limit();
    Rewrite rewrite(rewriter_, id, "");
    const bool changed = edit(rewrite);
    if (changed && !model_.graph(model_.node(id).graph).editable)
      rewrite.refuse("it is in a training graph");
    if (const std::string& reason = rewrite.objection(Growth::any); !reason.empty())
      return refuse(id, reason);
    if (!changed) return;
    rewrite.commit(Growth::any);
    if (base_.contains(id)) {
      context_.editor.record(Change::Action::changed, id,
                             fmt::format("converted to opset {}", target_));
    }
    for (NodeId made{first_new}; made.index < model_.node_limit(); ++made.index)
      origins_[made] = origin_of(id);
  }

  void lower_imports() {
    const auto lower = [&](std::vector<Opset>& opsets) {
      for (Opset& opset : opsets) {
        if (opset.key().empty() && opset.version > target_) opset.version = target_;
      }
    };
    Header header = model_.header();
    std::vector<Function> functions = model_.functions();
    lower(header.opsets);
    for (Function& function : functions) lower(function.opsets);
    context_.editor.set_header(std::move(header));
    context_.editor.set_functions(std::move(functions));
  }

  /// Finds what the conversions leave to the schemas: mostly types that came later.
  void check_against_schemas() {
    std::set<NodeId> known;
    for (const InferenceProblem& problem : context_.facts().problems) known.insert(problem.node);
    for (const auto& problem : infer_facts(model_, {Trust::proof}, context_.progress).problems) {
      if (!known.contains(origin_of(problem.node)))
        refuse(problem.node, "it does not fit the older operator: " + problem.message);
    }
  }

  void lower_ir_version() {
    Header header = model_.header();
    header.ir_version =
        std::min(model_.ir_version(), std::max(ir_version_for(target_), least_ir_version(model_)));
    context_.editor.record({.subject = Change::Subject::opset,
                            .graph = main_graph,
                            .name = "ai.onnx",
                            .reason = fmt::format("lowered to opset {}, with IR version {}",
                                                  target_, *header.ir_version)});
    context_.editor.set_header(std::move(header));
  }

  const PassContext& context_;
  const Model& model_;
  const Model& base_;
  Rewriter rewriter_;
  int64_t target_;
  /// For each new node, the one of the base that it was made for.
  std::map<NodeId, NodeId> origins_;
  std::set<NodeId> refused_;
  std::vector<Change> obstacles_;
};

}  // namespace

void lower_opset(const PassContext& context, int64_t target) {
  // Some obstacles show only in the lowered model, so a copy goes first.
  Editor copy = context.editor;
  const PassContext trial{.pass = context.pass,
                          .editor = copy,
                          .model = copy.model(),
                          .source = context.source,
                          .target = context.target,
                          .progress = context.progress,
                          .requested = context.requested,
                          .fragile = context.fragile,
                          .backend = context.backend,
                          .facts = context.facts};
  Lowering lowering(trial, target);
  lowering.convert_all();
  std::vector<Change> obstacles = std::move(lowering).find_obstacles();
  if (obstacles.empty()) Lowering(context, target).convert_all();
  for (Change& obstacle : obstacles) context.editor.record(std::move(obstacle));
}

}  // namespace tare
