// Arithmetic on sizes that a model only declares, which stops at the largest number rather than
// wrap around to a small one.
#pragma once

#include <cstdint>

namespace tare {

inline uint64_t saturating_add(uint64_t left, uint64_t right) {
  return left > UINT64_MAX - right ? UINT64_MAX : left + right;
}

inline void grow(uint64_t& total, uint64_t more) {
  total = saturating_add(total, more);
}

}  // namespace tare
