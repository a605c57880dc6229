#include "core/tensor/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstring>

#include <fmt/format.h>

#include "core/base/text.h"

namespace tare {
namespace {

using enum ElementType;

template <typename T>
T element_at(const std::string& bytes, size_t index) {
  T value;
  std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
  return value;
}

/// A sign bit, an exponent and a mantissa, with subnormals and without special values.
double minifloat(uint32_t bits, int exponent_bits, int mantissa_bits, int bias) {
  const uint32_t mantissa = bits & ((1U << mantissa_bits) - 1);
  const auto exponent = static_cast<int>(bits >> mantissa_bits & ((1U << exponent_bits) - 1));
  const double size =
      exponent == 0 ? std::ldexp(mantissa, 1 - bias - mantissa_bits)
                    : std::ldexp(mantissa + (1U << mantissa_bits), exponent - bias - mantissa_bits);
  return (bits >> (exponent_bits + mantissa_bits) & 1) != 0 ? -size : size;
}

double half_value(uint32_t bits) {
  if ((bits & 0x7C00) != 0x7C00) return minifloat(bits, 5, 10, 15);
  return (bits & 0x3FF) != 0 ? NAN : (bits & 0x8000) != 0 ? -INFINITY : INFINITY;
}

/// For types of at most 16 bits.
double value_of_bits(ElementType type, uint32_t bits) {
  const int width = bit_width(type);
  switch (type) {
    case int2:
    case int4:
    case int8:
    case int16:
      return static_cast<int32_t>(bits << (32 - width)) >> (32 - width);
    case boolean:
      return bits != 0 ? 1 : 0;
    case float16:
      return half_value(bits);
    case bfloat16:
      return std::bit_cast<float>(bits << 16);
    case float8e4m3fn:
      return (bits & 0x7F) == 0x7F ? NAN : minifloat(bits, 4, 3, 7);
    case float8e4m3fnuz:
      return bits == 0x80 ? NAN : minifloat(bits, 4, 3, 8);
    case float8e5m2:
      return half_value(bits << 8);
    case float8e5m2fnuz:
      return bits == 0x80 ? NAN : minifloat(bits, 5, 2, 16);
    case float8e8m0:
      return bits == 0xFF ? NAN : std::ldexp(1.0, static_cast<int>(bits) - 127);
    case float4e2m1:
      return minifloat(bits, 2, 1, 1);
    default:
      return bits;
  }
}

const std::vector<double>& value_table(ElementType type) {
  static std::mutex mutex;
  static std::map<ElementType, std::vector<double>> tables;
  const std::lock_guard lock(mutex);
  std::vector<double>& table = tables[type];
  while (table.size() < size_t{1} << bit_width(type))
    table.push_back(value_of_bits(type, static_cast<uint32_t>(table.size())));
  return table;
}

/// The bytes that hold these elements.
std::string bytes_of(const Tensor& tensor, uint64_t first, uint64_t count) {
  const uint64_t start = first * bit_width(tensor.type) / 8;
  std::string bytes(packed_bytes(tensor.type, first + count) - start, '\0');
  tensor.data->read(start, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

template <typename T>
void widen(const std::string& bytes, std::span<double> out) {
  for (size_t i = 0; i < out.size(); ++i) {
    if constexpr (std::is_arithmetic_v<T>) {
      out[i] = static_cast<double>(element_at<T>(bytes, i));
    } else {
      out[i] = std::abs(element_at<T>(bytes, i));
    }
  }
}

template <typename T>
std::string complex_text(const std::string& bytes, size_t index) {
  return fmt::format("{}{:+}i", element_at<T>(bytes, 2 * index),
                     element_at<T>(bytes, 2 * index + 1));
}

}  // namespace

bool is_floating(ElementType type) {
  return type_name(type).find("float") != std::string::npos;
}

bool is_numeric(const Tensor& tensor) {
  return !tensor.opaque && bit_width(tensor.type) > 0;
}

void read_numbers(const Tensor& tensor, uint64_t first, std::span<double> out) {
  const std::string bytes = bytes_of(tensor, first, out.size());
  switch (tensor.type) {
    case float32:
      return widen<float>(bytes, out);
    case float64:
      return widen<double>(bytes, out);
    case int32:
      return widen<int32_t>(bytes, out);
    case int64:
      return widen<int64_t>(bytes, out);
    case uint32:
      return widen<uint32_t>(bytes, out);
    case uint64:
      return widen<uint64_t>(bytes, out);
    case complex64:
      return widen<std::complex<float>>(bytes, out);
    case complex128:
      return widen<std::complex<double>>(bytes, out);
    default:
      break;
  }
  const std::vector<double>& table = value_table(tensor.type);
  const size_t width = bit_width(tensor.type);
  for (size_t i = 0, bit = first * width % 8; i < out.size(); ++i, bit += width) {
    out[i] =
        table[width == 16 ? element_at<uint16_t>(bytes, i)
                          : element_at<uint8_t>(bytes, bit / 8) >> bit % 8 & (table.size() - 1)];
  }
}

std::vector<double> read_numbers(const Tensor& tensor) {
  std::vector<double> values(tensor.count());
  read_numbers(tensor, 0, values);
  return values;
}

std::vector<std::string> element_texts(const Tensor& tensor, uint64_t first, size_t count) {
  std::vector<std::string> texts;
  if (tensor.opaque || first >= tensor.count()) return texts;
  count = std::min<uint64_t>(count, tensor.count() - first);
  if (tensor.type == string) {
    const std::vector<std::string> items = string_items(tensor);
    for (size_t i = 0; i < count; ++i) texts.push_back(printable(items[first + i]));
    return texts;
  }
  // Doubles cannot hold every 64-bit integer, nor both parts of a complex number.
  const std::string bytes = bit_width(tensor.type) >= 64 ? bytes_of(tensor, first, count) : "";
  std::vector<double> values(count);
  if (bytes.empty()) read_numbers(tensor, first, values);
  const auto text_of = [&](size_t i) -> std::string {
    switch (tensor.type) {
      case int64:
        return std::to_string(element_at<int64_t>(bytes, i));
      case uint64:
        return std::to_string(element_at<uint64_t>(bytes, i));
      case float64:
        return fmt::format("{}", element_at<double>(bytes, i));
      case complex64:
        return complex_text<float>(bytes, i);
      case complex128:
        return complex_text<double>(bytes, i);
      case boolean:
        return values[i] != 0 ? "true" : "false";
      case int32:
      case uint32:
        return std::to_string(static_cast<int64_t>(values[i]));
      default:
        return fmt::format("{}", static_cast<float>(values[i]));
    }
  };
  for (size_t i = 0; i < count; ++i) texts.push_back(text_of(i));
  return texts;
}

}  // namespace tare
