#include "core/commands/check.h"

#include "core/pipeline/targets/target_cures.h"

namespace tare::commands {
namespace {

/// On disk, or as it would be saved if it has been changed.
FileBytes sizes_to_check(const Snapshot& model) {
  const Origin& origin = model->origin();
  if (model->is_as_read() && origin.file) return {origin.file->size(), origin.file_bytes()};
  const WritePlan plan = plan_write(model, origin.path.empty() ? "model.onnx" : origin.path);
  return {plan.model_bytes, plan.total_bytes()};
}

}  // namespace

CheckResult run(const CheckRequest& request, Progress& progress) {
  const Snapshot& model = request.model;
  CheckResult result{model, request.target,
                     check_target(*model, *request.target, sizes_to_check(model), progress)};
  if (request.finds_cures) find_cures(model, *request.target, result.findings, progress);
  return result;
}

}  // namespace tare::commands
