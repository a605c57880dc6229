#include "tests/support/running.h"

namespace tare::testing {

Outcome run_verified(const Snapshot& model, std::string_view passes, Recipe recipe) {
  Outcome outcome = run_passes(model, passes, std::move(recipe));
  if (outcome.model == model) return outcome;
  Progress progress;
  const Verification verification = verify(model, outcome, {}, progress);
  if (verification.verdict != Verification::Verdict::passed)
    throw std::runtime_error(summarize(verification));
  return outcome;
}

std::string operators(const Model& model, GraphId graph) {
  std::string text;
  for (const NodeId node : model.nodes(graph)) {
    text += (text.empty() ? "" : " ") + model.node(node).op_type;
    for (const GraphId inner : model.node(node).subgraphs())
      text += "{" + operators(model, inner) + "}";
  }
  return text;
}

std::string operators_after(std::string_view passes, std::string_view text) {
  return operators(*run_verified(parse(text), passes).model);
}

}  // namespace tare::testing
