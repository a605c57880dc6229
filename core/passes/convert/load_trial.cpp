#include "core/passes/convert/load_trial.h"

#include "core/measure/trial.h"

namespace tare {

Snapshot edited_so_far(const PassContext& context) {
  return context.target.finish(context.editor).model;
}

std::string new_load_failure(const PassContext& context) {
  if (context.backend == nullptr || context.pricing_only) return "";
  const auto fault_of = [&](const Snapshot& model) {
    return fault_in([&] { context.backend->open(model, {.optimizing = false}, context.progress); });
  };
  try {
    const std::optional<std::string> fault = fault_of(edited_so_far(context));
    return fault && !fault_of(std::make_shared<const Model>(context.editor.base())) ? *fault : "";
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    return "";
  }
}

bool runs_at(const PassContext& context, const InputSizes& sizes) {
  const TrialOptions options{.inputs = {.sizes = sizes}, .backend = context.backend};
  try {
    Trial(edited_so_far(context), options, context.progress)
        .start({.session = {.optimizing = false}}, false);
    return true;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tare
