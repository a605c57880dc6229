// ONNX's element types, by their numbers in the format.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tare {

/// May hold a number that this version does not know.
enum class ElementType : int32_t {
  undefined = 0,
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  string = 8,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  complex64 = 14,
  complex128 = 15,
  bfloat16 = 16,
  float8e4m3fn = 17,
  float8e4m3fnuz = 18,
  float8e5m2 = 19,
  float8e5m2fnuz = 20,
  uint4 = 21,
  int4 = 22,
  float4e2m1 = 23,
  float8e8m0 = 24,
  uint2 = 25,
  int2 = 26,
};

bool is_known(ElementType type);
/// "float32", "int4", or "type 99" for an unknown one.
std::string type_name(ElementType type);
/// 0 for strings and unknown types.
int bit_width(ElementType type);

using Dims = std::vector<int64_t>;

/// Empty if a dimension is negative or the product is absurdly large.
std::optional<uint64_t> element_count(std::span<const int64_t> dims);
/// The size of `count` packed elements, for a count that element_count() gave.
uint64_t packed_bytes(ElementType type, uint64_t count);
/// "64×3×7×7", or "scalar".
std::string format_dims(std::span<const int64_t> dims);

}  // namespace tare
