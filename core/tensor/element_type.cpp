#include "core/tensor/element_type.h"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/format.h>

namespace tare {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are read in place");

struct TypeFacts {
  const char* name;
  int bits;
};

constexpr std::array<TypeFacts, 27> type_facts{{
    {"undefined", 0},      {"float32", 32},     {"uint8", 8},          {"int8", 8},
    {"uint16", 16},        {"int16", 16},       {"int32", 32},         {"int64", 64},
    {"string", 0},         {"bool", 8},         {"float16", 16},       {"float64", 64},
    {"uint32", 32},        {"uint64", 64},      {"complex64", 64},     {"complex128", 128},
    {"bfloat16", 16},      {"float8e4m3fn", 8}, {"float8e4m3fnuz", 8}, {"float8e5m2", 8},
    {"float8e5m2fnuz", 8}, {"uint4", 4},        {"int4", 4},           {"float4e2m1", 4},
    {"float8e8m0", 8},     {"uint2", 2},        {"int2", 2},
}};

}  // namespace

bool is_known(ElementType type) {
  return type > ElementType::undefined && static_cast<size_t>(type) < type_facts.size();
}

std::string type_name(ElementType type) {
  if (!is_known(type) && type != ElementType::undefined) {
    return fmt::format("type {}", static_cast<int>(type));
  }
  return type_facts[static_cast<size_t>(type)].name;
}

int bit_width(ElementType type) {
  return is_known(type) ? type_facts[static_cast<size_t>(type)].bits : 0;
}

std::optional<uint64_t> element_count(std::span<const int64_t> dims) {
  // Leaves room to multiply by the widest element's bits.
  constexpr uint64_t most_elements = uint64_t{1} << 56;
  if (std::ranges::any_of(dims, [](int64_t dim) { return dim < 0; })) return std::nullopt;
  if (std::ranges::find(dims, 0) != dims.end()) return 0;
  uint64_t count = 1;
  for (const int64_t dim : dims) {
    if (static_cast<uint64_t>(dim) > most_elements / count) return std::nullopt;
    count *= dim;
  }
  return count;
}

uint64_t packed_bytes(ElementType type, uint64_t count) {
  return (count * bit_width(type) + 7) / 8;
}

std::string format_dims(std::span<const int64_t> dims) {
  return dims.empty() ? "scalar" : fmt::format("{}", fmt::join(dims, "×"));
}

}  // namespace tare
