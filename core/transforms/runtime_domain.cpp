#include "core/transforms/runtime_domain.h"

#include <algorithm>

#include "core/ir/queries.h"
#include "core/ir/scopes.h"

namespace tare {

void import_runtime_domain(Editor& editor, GraphId graph) {
  const Model& model = editor.model();
  const Opset import{runtime_domain, 1};
  if (!opset_version(model, main_graph, runtime_domain)) {
    Header header = model.header();
    header.opsets.push_back(import);
    editor.set_header(std::move(header));
  }
  const Function* function = function_of(model, root_graph(model, graph));
  if (!function || std::ranges::count(function->opsets, import.key(), &Opset::key) > 0) return;
  std::vector<Function> functions = model.functions();
  functions[function - model.functions().data()].opsets.push_back(import);
  editor.set_functions(std::move(functions));
}

}  // namespace tare
