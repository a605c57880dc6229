#include "core/commands/inspect.h"

namespace tare::commands {
namespace {

uint64_t file_bytes_of(const Snapshot& model) {
  const Origin& origin = model->origin();
  return model->is_as_read() ? origin.file_bytes() : plan_write(model, origin.path).total_bytes();
}

}  // namespace

InspectResult run(const InspectRequest& request, Progress& progress) {
  if (request.sizes) require_open_dimensions(*request.model, *request.sizes);
  InspectResult result{explain_size(
      request.ledger ? *request.ledger : make_ledger(request.model, progress), progress)};
  if (request.sizes) {
    result.cost = estimate_cost(*request.model, *request.sizes, progress);
    result.cost_after = estimate_cost(*result.size.after.model, *request.sizes, progress);
  }
  return result;
}

DiffResult run(const DiffRequest& request, Progress& progress) {
  return {request.left,
          request.right,
          {file_bytes_of(request.left), file_bytes_of(request.right)},
          diff_models(*request.left, *request.right, progress)};
}

DuplicatesResult run(const DuplicatesRequest& request, Progress& progress) {
  return {request.models, find_duplicates_across(request.models, progress)};
}

}  // namespace tare::commands
