#include "core/pipeline/targets/target_check.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "core/analysis/structure/determinism.h"
#include "core/analysis/structure/value_type.h"
#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/onnx/schemas.h"
#include "core/shapes/types.h"

namespace tare {
namespace {

/// "x=1,3,<size>,<size>", where the user has to choose each size.
std::string shape_to_choose(const std::string& input, const Type& type) {
  if (!type.shape) return input + "=<size>,...";
  std::vector<std::string> sizes;
  for (const Dim& dim : *type.shape)
    sizes.push_back(dim.size && *dim.size >= 0 ? std::to_string(*dim.size) : "<size>");
  return fmt::format("{}={}", input, fmt::join(sizes, ","));
}

class TargetChecker {
 public:
  TargetChecker(const Model& model, const TargetTable& table, Progress& progress)
      : model_(model),
        table_(table),
        progress_(progress),
        facts_(infer_facts(model, {}, progress)),
        types_(facts_),
        derived_(model.value_limit()) {}

  std::vector<TargetFinding> check(FileBytes bytes) && {
    check_nodes();
    check_validity();
    check_dimensions();
    check_limits(table_, bytes);
    if (!table_.fallback.empty()) check_limits(find_target(table_.fallback).table(), bytes);
    std::ranges::stable_sort(findings_, std::greater(), [](const TargetFinding& finding) {
      // What concerns the whole model comes before single operators.
      return std::tuple(finding.effect, finding.op.empty(), finding.nodes.size());
    });
    return std::move(findings_);
  }

 private:
  TargetFinding& finding_for(const Misfit& misfit, const std::string& op = "") {
    const auto [place, is_new] =
        places_.try_emplace({misfit.effect, misfit.reason}, findings_.size());
    if (is_new) findings_.push_back({misfit, op});
    TargetFinding& finding = findings_[place->second];
    if (finding.op != op) finding.op.clear();
    return finding;
  }

  Operand operand(ValueId value) const {
    const Type& inferred = types_.of(value);
    const Shared<Type> declared = known_type(model_, value);
    const Type& type = inferred.kind == Type::Kind::unknown ? *declared : inferred;
    // ONNX Runtime lets the caller replace a default. A converter may well take it as a weight.
    const bool is_default = !table_.folds && is_overridable(model_, value);
    return {type_bit(type), type.shape ? std::optional(type.shape->size()) : std::nullopt,
            constant_tensor(model_, value)        ? Constancy::stored
            : derived_[value.index] || is_default ? Constancy::derived
                                                  : Constancy::varies};
  }

  void note_constants(NodeId id) {
    const Node& node = model_.node(id);
    const auto is_constant = [&](ValueId input) {
      return !input || derived_[input.index] || constant_tensor(model_, input);
    };
    const bool folds = node.subgraphs().empty() && node.op_type != "DequantizeLinear" &&
                       std::ranges::all_of(node.inputs, is_constant) &&
                       why_unrepeatable(model_, id).empty();
    for (const ValueId output : node.outputs) {
      // Sizes are folded once all of a shape is fixed.
      if (output) derived_[output.index] = folds || (node.is("Shape") && facts_[output].numbers());
    }
  }

  /// The main graph, its subgraphs, and the functions that are called, unless the target has an
  /// operator of that name.
  void check_nodes() {
    const FunctionIndex functions(model_);
    const OperandLookup operands = [this](ValueId value) { return operand(value); };
    const auto is_untyped = [&](ValueId value) { return value && operand(value).type == 0; };
    std::vector<GraphId> graphs{main_graph};
    std::set<GraphId> called;
    for (size_t next = 0; next < graphs.size(); ++next) {
      for (const NodeId id : model_.nodes(graphs[next])) {
        progress_.check();
        const Node& node = model_.node(id);
        const std::string op = operator_key(node.domain, node.op_type);
        std::ranges::copy(node.subgraphs(), std::back_inserter(graphs));
        note_constants(id);
        if (const GraphId body = functions.callee(node); body && !table_.operators.contains(op)) {
          if (called.insert(body).second) graphs.push_back(body);
          if (!table_.has_functions) {
            finding_for({Effect::fails, Misfit::Kind::control_flow,
                         "it does not run a model's own functions"})
                .nodes.push_back(id);
          }
          continue;
        }
        reached_.push_back(id);
        const Misfit misfit = fit_node(table_, model_, node, operands);
        if (misfit.effect != Effect::none) finding_for(misfit, op).nodes.push_back(id);
        if (misfit.effect < Effect::unknown && std::ranges::any_of(node.inputs, is_untyped)) {
          finding_for({Effect::unknown, Misfit::Kind::type, "the type of an input is not known"})
              .nodes.push_back(id);
        }
      }
    }
  }

  /// No target takes a node that does not fit its operator or its inputs.
  void check_validity() {
    const std::set<NodeId> reached(reached_.begin(), reached_.end());
    for (const InferenceProblem& problem :
         infer_facts(model_, {Trust::proof}, progress_).problems) {
      const Node& node = model_.node(problem.node);
      // Runtimes let a Range take lists of one number, where the standard asks for scalars.
      if (!reached.contains(problem.node) || node.is("Range")) continue;
      // A branch may be meant for other shapes, and never run.
      finding_for({node.graph == main_graph ? Effect::fails : Effect::unknown, Misfit::Kind::form,
                   fmt::format("{} is not valid: {}", node.op_type, problem.message)},
                  operator_key(node.domain, node.op_type))
          .nodes.push_back(problem.node);
    }
  }

  bool is_open(ValueId value) const {
    const Shared<Type> type = value_type(model_, &types_, value);
    return type->kind == Type::Kind::tensor && !type->fixed_dims();
  }

  void check_dimensions() {
    if (table_.open_dimensions == Effect::none) return;
    const std::string& why = table_.open_dimensions_reason;
    const std::string tail = why.empty() ? "" : "; " + why;
    std::vector<std::string> names;
    std::vector<std::string> options;
    std::set<NodeId> nodes;
    for (const ValueInfo& input : *model_.graph(main_graph).inputs) {
      const Value& value = model_.value(input.value);
      if (value.is_initializer() || !is_open(input.value)) continue;
      names.push_back(value.name);
      options.push_back("--shape " + shape_to_choose(value.name, *input.type));
      for (const Use& use : value.uses) nodes.insert(use.node);
    }
    if (names.empty()) return check_inner_dimensions(tail);
    const std::string which = names.size() > 3 ? counted(names.size(), "input")
                                               : fmt::format("\"{}\"", fmt::join(names, "\", \""));
    TargetFinding& finding = finding_for({table_.open_dimensions, Misfit::Kind::open_dimensions,
                                          "there are open dimensions in " + which + tail});
    finding.nodes.assign(nodes.begin(), nodes.end());
    finding.cure = {fmt::format("{}", fmt::join(options, " "))};
  }

  /// Finds where open sizes arise although the inputs are fixed, as at a NonZero.
  void check_inner_dimensions(const std::string& tail) {
    if (table_.open_dimensions < Effect::cpu) return;
    const auto open = [this](ValueId value) { return value && is_open(value); };
    for (const NodeId id : reached_) {
      const Node& node = model_.node(id);
      if (std::ranges::none_of(node.outputs, open) || std::ranges::any_of(node.inputs, open))
        continue;
      finding_for({Effect::unknown, Misfit::Kind::open_dimensions,
                   "the size of an output may depend on the data" + tail})
          .nodes.push_back(id);
    }
  }

  void check_opset(std::string_view domain, int64_t version, const Interval& taken) {
    std::vector<NodeId> nodes;
    bool is_used = false;
    for (const NodeId id : reached_) {
      const Node& node = model_.node(id);
      if ((node.is_standard() ? "" : node.domain) != domain) continue;
      is_used = true;
      // The nodes of a newer model whose operators have changed since.
      const OperatorSchema* schema = version > taken.last ? find_schema(model_, id) : nullptr;
      if (schema == nullptr || schema->since_version > taken.last) nodes.push_back(id);
    }
    if (version < taken.first && !is_used) return;
    const int64_t nearest = std::clamp(version, taken.first, taken.last);
    finding_for({Effect::fails, Misfit::Kind::opset,
                 fmt::format("the model has opset {}{}{}, and the {} that it takes is {}", version,
                             domain.empty() ? "" : " of ", domain,
                             version < nearest ? "oldest" : "newest", nearest),
                 domain.empty() ? std::optional(nearest) : std::nullopt})
        .nodes = std::move(nodes);
  }

  void check_limits(const TargetTable& table, FileBytes bytes) {
    for (const auto& [domain, taken] : table.opsets) {
      const std::optional<int64_t> version = opset_version(model_, main_graph, domain);
      if (version && !taken.has(*version)) check_opset(domain, *version, taken);
    }
    if (model_.ir_version() > table.ir_version) {
      finding_for({Effect::fails, Misfit::Kind::ir_version,
                   fmt::format("the model has IR version {}, and the newest that it reads is {}",
                               model_.ir_version(), table.ir_version)});
    }
    const auto too_large = [&](const char* what, uint64_t size, uint64_t most) -> TargetFinding& {
      return finding_for({Effect::fails, Misfit::Kind::file_size,
                          fmt::format("{} has {}, and may have {}", what, format_bytes(size),
                                      format_bytes(most))});
    };
    if (bytes.model > table.model_bytes)
      too_large("the model file", bytes.model, table.model_bytes).cure = {"--storage external"};
    if (bytes.total > table.total_bytes) {
      too_large("the model with its data", bytes.total, table.total_bytes).cure = {
          .options = fmt::format("--max-size {}", table.total_bytes), .is_lossy = true};
    }
  }

  const Model& model_;
  const TargetTable& table_;
  Progress& progress_;
  Facts facts_;
  Types types_;
  /// By value: whether it follows from constants alone.
  std::vector<bool> derived_;
  /// The nodes that were held against the table.
  std::vector<NodeId> reached_;
  std::vector<TargetFinding> findings_;
  std::map<std::pair<Effect, std::string>, size_t> places_;
};

}  // namespace

std::vector<TargetFinding> check_target(const Model& model, const Target& target, FileBytes bytes,
                                        Progress& progress) {
  progress.begin("Checking against the target");
  return TargetChecker(model, target.table(), progress).check(bytes);
}

}  // namespace tare
