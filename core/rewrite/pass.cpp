#include "core/rewrite/pass.h"

#include <array>

#include "core/ir/queries.h"
#include "core/onnx/newer_opsets.h"

namespace tare {

std::string_view fidelity_name(Fidelity fidelity) {
  constexpr std::array names{"exact", "rounding", "lossy"};
  return names[static_cast<size_t>(fidelity)];
}

const char* PassContext::why_fixed(ValueId value) const {
  if (keeps(value)) return keep_reason(value);
  if (is_overridable(model, value)) return "it is also an input, so callers may override it";
  const Value& record = model.value(value);
  return record.pinned || !model.graph(record.graph).editable ? pinned_reason : nullptr;
}

const char* PassContext::why_fixed(NodeId node) const {
  if (keeps(node)) return keep_reason(node);
  if (schema_fit(model, model.node(node)) == SchemaFit::unknown) return newer_opset_reason;
  for (const ValueId output : model.node(node).outputs) {
    if (const char* reason = output ? why_fixed(output) : nullptr) return reason;
  }
  return nullptr;
}

}  // namespace tare
