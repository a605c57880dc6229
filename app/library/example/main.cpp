// Opens a model, adds a pass to the lossless ones, previews the result, and saves it.

#include <iostream>

#include <tare/optimize.h>

namespace api = tare::api;

// Before: s = Sigmoid(x); y = Relu(s)
// After:  y = Sigmoid(x)
void drop_idle_relus(api::Editor& editor) {
  const api::Model model = editor.model();
  for (const api::NodeId id : model.nodes()) {
    if (!model.contains(id)) continue;
    const api::Node node = model.node(id);
    if (node.op_type != "Relu" || !node.domain.empty()) continue;
    const api::ValueId input = node.inputs.at(0).value();
    const std::optional<api::NodeId> producer = model.value(input).producer;
    if (!producer) continue;
    const api::Node source = model.node(*producer);
    if (source.op_type == "Sigmoid" && source.domain.empty())
      editor.bypass(id, input, "a sigmoid is never negative");
  }
}

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: idle-relus MODEL OUT\n";
    return 2;
  }
  api::Recipe recipe;
  recipe.passes.push_back({"idle-relus", api::Fidelity::exact, drop_idle_relus});

  const api::Preview preview(api::Model::open(argv[1]), recipe, argv[2]);
  std::cout << preview.report();

  const api::Verification verification = preview.save_verified();
  std::cout << verification.summary << '\n';
  return verification.verdict == api::Verdict::different ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
