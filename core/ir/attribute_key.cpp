#include "core/ir/attribute_key.h"

namespace tare {

bool append_attribute(std::string& key, const Attribute& attribute) {
  if (!attribute.graphs.empty() || !attribute.rare->sparse_tensors.empty()) return false;
  append_bits(key, attribute.name);
  append_bits(key, &attribute.kind, 1);
  append_bits(key, attribute.integers);
  append_bits(key, attribute.reals);
  append_bits(key, attribute.rare->reference.value_or(""));
  append_bits(key, attribute.extras->other_fields);
  append_bits(key, std::to_string(attribute.strings.size() + attribute.tensors.size()));
  for (const std::string& text : attribute.strings) append_bits(key, text);
  for (const TensorPtr& tensor : attribute.tensors) {
    if (tensor->opaque || tensor->bytes() > small_tensor_bytes) return false;
    append_bits(key, &tensor->type, 1);
    append_bits(key, tensor->dims);
    append_bits(key, tensor->data->read_all());
  }
  return true;
}

}  // namespace tare
