// Handles into a Model. An id means the same thing in every later snapshot, and is never reused.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>

namespace tare {

template <typename Tag>
struct Id {
  static constexpr uint32_t none = UINT32_MAX;
  uint32_t index = none;

  explicit operator bool() const { return index != none; }
  auto operator<=>(const Id&) const = default;
};

using NodeId = Id<struct Node>;
using ValueId = Id<struct Value>;
using GraphId = Id<struct Graph>;

inline constexpr GraphId main_graph{0};

}  // namespace tare

template <typename Tag>
struct std::hash<tare::Id<Tag>> {
  size_t operator()(tare::Id<Tag> id) const noexcept { return id.index; }
};
