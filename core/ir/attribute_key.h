// Builds hash keys from a node's parts, so that nodes which compute the same can be found in a map.
#pragma once

#include <string>

#include "core/ir/attribute.h"

namespace tare {

/// With their number first, so that one list cannot run into the next.
template <typename T>
void append_bits(std::string& key, const T* items, size_t count) {
  key.append(reinterpret_cast<const char*>(&count), sizeof count);
  if (count > 0) key.append(reinterpret_cast<const char*>(items), count * sizeof(T));
}

template <typename Items>
void append_bits(std::string& key, const Items& items) {
  append_bits(key, items.data(), items.size());
}

/// Floats go in by their bits, so that 0.0 and -0.0 differ and equal NaNs match. False for an
/// attribute that is too large to compare this way, such as a graph.
bool append_attribute(std::string& key, const Attribute& attribute);

}  // namespace tare
