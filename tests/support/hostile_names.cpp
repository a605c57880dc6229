#include "tests/support/hostile_names.h"

#include <fmt/format.h>

#include "tests/support/models.h"

namespace tare::testing {

std::string hostile_model_bytes() {
  std::string graph;
  std::string previous = "x";
  for (size_t index = 0; const std::string_view name : hostile_names) {
    const size_t bytes = 4000 * (hostile_names.size() - index);
    const std::string output = fmt::format("t{}", index);
    graph += fmt::format(
        R"(initializer {{ name: "{0}" data_type: 2 dims: {1} raw_data: "{2}" }}
           node {{ name: "/<i>layer{5}/{3}" op_type: "<u>Op" domain: "test"
                   input: "{4}" input: "{0}" output: "{3}" }})",
        name, bytes, std::string(bytes, 'a'), output, previous, index / 2);
    previous = output;
    ++index;
  }
  return encode_proto_text(fmt::format(
      R"(ir_version: 10 producer_name: "<b>x</b>"
         opset_import {{ version: 21 }} opset_import {{ domain: "test" version: 1 }}
         graph {{ name: "g" {}
           input {{ name: "x" type {{ tensor_type {{ elem_type: 1
                                                     shape {{ dim {{ dim_param: "<b>x</b>" }} }} }} }} }}
           output {{ name: "{}" type {{ tensor_type {{ elem_type: 1 }} }} }} }})",
      graph, previous));
}

}  // namespace tare::testing
