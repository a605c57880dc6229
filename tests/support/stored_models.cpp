#include "tests/support/stored_models.h"

#include <numeric>

#include <fmt/format.h>

#include "core/io/read/reader.h"
#include "core/io/write/writer.h"
#include "core/ir/queries.h"

namespace tare::testing {

void write_external_model(const std::filesystem::path& path,
                          const std::vector<StoredWeight>& weights) {
  std::string inputs;
  std::string tensors;
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i].read) inputs += fmt::format("input: 'w{}' ", i);
    tensors += fmt::format(
        "initializer {{ name: 'w{}' data_type: 1 dims: {} data_location: EXTERNAL external_data {{ "
        "key: 'location' value: '{}' }}"
        " external_data {{ key: 'offset' value: '{}' }} external_data {{ key: 'length' value: '{}' "
        "}} }}",
        i, weights[i].floats, weights[i].location, weights[i].offset, 4 * weights[i].floats);
  }
  write_file(
      path,
      encode_proto_text(
          "ir_version: 10 opset_import { version: 21 } graph { name: 'g' node { " + inputs +
          "output: 'y' op_type: 'Concat' attribute { name: 'axis' type: INT i: 0 } } " + tensors +
          " output { name: 'y' type { tensor_type { elem_type: 1 shape { dim {} } } } } }"));
}

std::string counting_floats(size_t count, float first) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return {reinterpret_cast<const char*>(values.data()), count * sizeof(float)};
}

Snapshot open_model(const std::filesystem::path& path) {
  Progress progress;
  return read_model(path, progress);
}

std::vector<std::string> save_model(const Snapshot& model, const std::filesystem::path& path) {
  Progress progress;
  return save(plan_write(model, path), progress);
}

std::string weight_data(const Snapshot& model, std::string_view name) {
  return stored_tensor(*model, value_named(*model, name))->data->read_all();
}

}  // namespace tare::testing
