// Before: x is float[1, 4, 2]; y = Reshape(x, [1, 8])
// After:  x is float[N, 4, 2]; y = Reshape(x, [-1, 8]), for "x=N,4,2"
//
// A shape that the model cannot take is an error, not a skip: no result would be what was asked.

#include <algorithm>
#include <array>
#include <set>

#include "core/ir/queries.h"
#include "core/passes/convert/batch_mending.h"
#include "core/passes/convert/load_trial.h"
#include "core/passes/convert/shape_trial.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

constexpr Option<std::string> shapes_wanted{
    {.name = "inputs",
     .summary = "The new shapes, as in x=1,3,H,W;mask=1,? or, for a named dimension, batch=1"}};
constexpr std::array<PassOption, 1> shapes_options{shapes_wanted};

[[noreturn]] void refuse_shapes(const std::string& reason) {
  fail("the model cannot take these shapes: {}", reason);
}

/// For the opened dimensions: three times the batch, and `factor` times any other old size.
InputSizes sizes_for(const Model& model, const ShapeChange& change, double factor) {
  InputSizes sizes = scaled_sizes(model, change.batch, 3);
  sizes.merge(scaled_sizes(model, change.resized, factor));
  return sizes;
}

/// The nodes that no longer fit their inputs.
std::vector<InferenceProblem> new_misfits(const PassContext& context, const ShapeChange& change,
                                          double factor) {
  std::set<NodeId> known;
  for (const auto& old :
       infer_facts(context.editor.base(), {Trust::names}, context.progress).problems)
    known.insert(old.node);
  const InputSizes sizes = sizes_for(context.model, change, factor);
  auto found = infer_facts(context.model, {Trust::names, sizes}, context.progress).problems;
  std::erase_if(found, [&](const InferenceProblem& each) { return known.contains(each.node); });
  return found;
}

void require_fit(const PassContext& context, const ShapeChange& change) {
  const Model& model = context.model;
  const std::vector<InferenceProblem> misfits = new_misfits(context, change, 2);
  // The old size may be the largest that the model takes.
  const bool can_halve =
      scaled_sizes(model, change.resized, 0.5) != scaled_sizes(model, change.resized, 1);
  if (misfits.empty() || (can_halve && new_misfits(context, change, 0.5).empty())) return;
  const auto misfit = std::ranges::find(misfits, main_graph, [&](const InferenceProblem& each) {
    return model.node(each.node).graph;
  });
  // Inference is wrong about some operators, such as STFT, so the runtime has the last word.
  if (misfit != misfits.end() && !runs_at(context, sizes_for(model, change, 2))) {
    refuse_shapes(fmt::format("the {} node \"{}\" {}: {}", model.node(misfit->node).op_type,
                              node_label(model, misfit->node),
                              change.only_narrows() ? "does not fit them" : "needs the old size",
                              misfit->message));
  }
  // A branch may be meant for other sizes. That is no fault, unless it stops the model from
  // loading.
  if (const std::string failure = new_load_failure(context); !failure.empty())
    refuse_shapes("ONNX Runtime would not load it: " + failure);
}

/// A trial has only a few rows, and would miss a Slice that keeps the first hundred.
void require_unlimited_batch(const PassContext& context, const ShapeChange& change) {
  constexpr int64_t many = 1 << 16;
  const auto facts_at = [&](int64_t rows) {
    InputSizes sizes = scaled_sizes(context.model, change.batch, static_cast<double>(rows));
    return infer_facts(context.model, {Trust::names, sizes}, context.progress);
  };
  if (change.batch.empty() || change.batch[0].now.size) return;
  const std::array facts{facts_at(1), facts_at(3), facts_at(many)};
  for (const ValueInfo& output : *context.model.graph(main_graph).outputs) {
    for (size_t axis = 0; axis < facts[0][output.value].rank().value_or(0); ++axis) {
      const auto size = [&](size_t index) {
        const Fact& fact = facts[index][output.value];
        return axis < fact.rank().value_or(0) ? (*fact.dims)[axis].number().value_or(0) : 0;
      };
      if (size(0) > 0 && size(0) == size(1) / 3 && size(2) > 0 && size(0) != size(2) / many) {
        refuse_shapes(fmt::format("for a large batch, the output \"{}\" has only {} rows",
                                  context.model.value(output.value).name, size(2)));
      }
    }
  }
}

void require_right_outputs(const PassContext& context) {
  const ShapeVerdict verdict =
      try_shapes(std::make_shared<const Model>(context.editor.base()), edited_so_far(context),
                 {.backend = context.backend}, context.progress);
  if (!verdict.fault.empty()) refuse_shapes(verdict.fault);
  context.editor.note(
      verdict.doubt.empty()
          ? fmt::format("At a batch of {}, each row gives what the original gives for it alone.",
                        verdict.batch)
          : fmt::format("The new shapes are not verified: {}.", verdict.doubt));
}

void record_outputs(const PassContext& context) {
  const std::vector<ValueInfo>& before = *context.editor.base().graph(main_graph).outputs;
  for (size_t index = 0; index < before.size(); ++index) {
    const ValueInfo now = (*context.model.graph(main_graph).outputs)[index];
    if (now.type->shape != before[index].type->shape)
      context.editor.record(Change::Action::changed, now.value, "is now " + describe(*now.type));
  }
}

/// Folding lets more sizes be proved, so later runs have more to say of the outputs.
void refine_outputs(const PassContext& context) {
  std::vector<ValueInfo> outputs = *context.model.graph(main_graph).outputs;
  bool changed = false;
  for (ValueInfo& output : outputs) {
    const Fact& fact = context.facts()[output.value];
    Type type = *output.type;
    if (!type.shape || fact.rank() != type.shape->size()) continue;
    for (size_t axis = 0; axis < type.shape->size(); ++axis) {
      Dim& dim = (*type.shape)[axis];
      const auto size = (*fact.dims)[axis].number();
      if (size >= 0 && !dim.size) dim = {size, "", dim.other_fields};
    }
    if (type.shape == output.type->shape) continue;
    type.encoded.reset();
    output.type = std::move(type);
    context.editor.set_type(output.value, output.type);
    changed = true;
  }
  if (changed) context.editor.set_outputs(main_graph, std::move(outputs));
}

void change_inputs(const PassContext& context, const InputShapes& wanted) {
  const Model& before = context.editor.base();
  const InputShapes old = input_shapes(before);
  for (const auto& [input, shape] : wanted) {
    if (!old.contains(input) || old.at(input) != shape)
      context.editor.record(Change::Action::changed, input, "is now " + format_shape(shape));
  }
  const ShapeChange change = shape_change(before, wanted);
  declare_inputs(context.editor, wanted);
  if (!change.batch.empty()) mend_batch(context, wanted, change);
  declare_what_follows(context.editor, before, context.progress);
  require_fit(context, change);
  require_unlimited_batch(context, change);
  if (!change.only_narrows()) require_right_outputs(context);
}

void run_shapes(const PassContext& context) {
  const std::vector<ShapeRequest> requests = parse_shape_requests(context.options[shapes_wanted]);
  if (requests.empty()) return;
  // The requests may name dimensions that an earlier run has replaced.
  const InputShapes wanted = requested_shapes(context.source, requests);
  if (wanted == input_shapes(context.model)) {
    refine_outputs(context);
  } else {
    change_inputs(context, wanted);
  }
  record_outputs(context);
}

}  // namespace

extern const Pass shapes_pass{
    .name = "shapes",
    .summary = "Fix or open the dimensions of inputs, and mend the nodes that hold the batch size",
    .run = run_shapes,
    .options = shapes_options,
    .may_grow = true,
    .keeps_structure = true,
};

}  // namespace tare
