#include "core/ir/functions.h"

#include <algorithm>

namespace tare {

std::vector<Attribute> bind_attributes(const std::vector<Attribute>& attributes, const Node& caller,
                                       const Function& function) {
  std::vector<Attribute> bound;
  for (const Attribute& attribute : attributes) {
    const Attribute* source = &attribute;
    if (attribute.is_reference()) {
      const std::string& name = *attribute.rare->reference;
      const auto fallback = std::ranges::find(function.attribute_defaults, name, &Attribute::name);
      source = caller.attribute(name);
      if (source == nullptr && fallback != function.attribute_defaults.end()) source = &*fallback;
    }
    if (source != nullptr) bound.emplace_back(*source).name = attribute.name;
  }
  return bound;
}

}  // namespace tare
