#include "core/io/arrays/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/write/piece_writer.h"
#include "core/ir/limits.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyType {
  std::string_view code;
  ElementType type;
};

constexpr std::array<NpyType, 14> npy_types{{
    {"f2", ElementType::float16},
    {"f4", ElementType::float32},
    {"f8", ElementType::float64},
    {"i1", ElementType::int8},
    {"i2", ElementType::int16},
    {"i4", ElementType::int32},
    {"i8", ElementType::int64},
    {"u1", ElementType::uint8},
    {"u2", ElementType::uint16},
    {"u4", ElementType::uint32},
    {"u8", ElementType::uint64},
    {"b1", ElementType::boolean},
    {"c8", ElementType::complex64},
    {"c16", ElementType::complex128},
}};

/// What follows a key of the header, which is a Python dictionary.
std::string_view header_value(std::string_view header, std::string_view key) {
  const size_t start =
      header.find_first_not_of("'\": ", std::min(header.find(key), header.size()) + key.size());
  if (start == std::string_view::npos) fail("its header has no {}", key);
  return header.substr(start);
}

Dims header_dims(std::string_view header) {
  std::string_view text = header_value(header, "shape");
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos)
    fail("its shape cannot be read");
  text = text.substr(1, text.find(')') - 1);
  Dims dims;
  for (size_t start = 0;
       (start = text.find_first_not_of(", L", start)) != std::string_view::npos;) {
    const auto [end, error] =
        std::from_chars(text.data() + start, text.data() + text.size(), dims.emplace_back());
    if (error != std::errc()) fail("its shape cannot be read");
    if (dims.size() > limits::rank)
      fail("it has more than {} dimensions, which is Tare's limit", limits::rank);
    start = end - text.data();
  }
  if (!element_count(dims)) fail("its shape {} is impossible", format_dims(dims));
  return dims;
}

std::string read_part(const Payload& bytes, uint64_t offset, uint64_t length) {
  if (offset + length > bytes.size()) fail("it is truncated");
  std::string part(length, '\0');
  bytes.read(offset, std::as_writable_bytes(std::span(part)));
  return part;
}

std::string to_row_major(const std::string& bytes, const Dims& dims, size_t width) {
  std::string result(bytes.size(), '\0');
  for (size_t source = 0; source * width < bytes.size(); ++source) {
    size_t target = 0;
    size_t rest = source;
    for (const int64_t dim : dims) {
      target = target * dim + rest % dim;
      rest /= dim;
    }
    std::memcpy(&result[target * width], &bytes[source * width], width);
  }
  return result;
}

/// Fixed-width byte strings, padded with zeros.
std::pair<std::string, PayloadPtr> string_array(const Tensor& tensor) {
  std::vector<std::string> items = string_items(tensor);
  size_t width = 1;
  for (const std::string& item : items) width = std::max(width, item.size());
  std::string bytes;
  for (std::string& item : items) bytes += item.append(width - item.size(), '\0');
  return {fmt::format("|S{}", width), memory_payload(std::move(bytes))};
}

std::pair<std::string, PayloadPtr> typed_array(const TensorPtr& tensor) {
  if (tensor->type == ElementType::string) return string_array(*tensor);
  const auto native = std::ranges::find(npy_types, tensor->type, &NpyType::type);
  if (native != npy_types.end()) return {fmt::format("<{}", native->code), tensor->data};
  const bool is_signed = tensor->type == ElementType::int4 || tensor->type == ElementType::int2;
  return typed_array(converted(tensor, is_floating(tensor->type) ? ElementType::float32
                                       : is_signed               ? ElementType::int8
                                                                 : ElementType::uint8));
}

}  // namespace

TensorPtr parse_npy(const PayloadPtr& bytes) {
  if (bytes->size() < npy_magic.size() || read_part(*bytes, 0, npy_magic.size()) != npy_magic) {
    fail("it is not a NumPy .npy file");
  }
  const size_t length_bytes = read_part(*bytes, 6, 1)[0] == 1 ? 2 : 4;
  uint32_t header_length = 0;
  std::memcpy(&header_length, read_part(*bytes, 8, length_bytes).data(), length_bytes);
  const std::string header = read_part(*bytes, 8 + length_bytes, header_length);

  std::string_view code = header_value(header, "descr");
  code = code.substr(0, code.find_first_of("'\""));
  const auto known =
      std::ranges::find(npy_types, code.substr(std::min<size_t>(1, code.size())), &NpyType::code);
  if (known == npy_types.end()) fail("its elements, of type \"{}\", are not plain numbers", code);
  const Dims dims = header_dims(header);
  const uint64_t start = 8 + length_bytes + header_length;
  const uint64_t size = packed_bytes(known->type, *element_count(dims));
  if (size > bytes->size() - start) {
    fail("it is truncated: its shape needs {}, and it has {}", counted(size, "byte"),
         format_count(bytes->size() - start));
  }

  const bool swapped = code[0] == '>';
  const bool column_major =
      header_value(header, "fortran_order").starts_with("True") && dims.size() > 1;
  if (const FileSpan* span = bytes->file_span();
      span && !swapped && !column_major && size > small_tensor_bytes) {
    return make_tensor(known->type, dims, file_payload({span->file, span->offset + start, size}));
  }
  std::string data = read_part(*bytes, start, size);
  const size_t width = bit_width(known->type) / 8;
  const auto part = static_cast<ptrdiff_t>(code[1] == 'c' ? width / 2 : width);
  for (auto each = data.begin(); swapped && each != data.end(); each += part)
    std::reverse(each, each + part);
  return make_tensor(
      known->type, dims,
      memory_payload(column_major ? to_row_major(data, dims, width) : std::move(data)));
}

TensorPtr read_npy(const std::filesystem::path& path) {
  const SourceFilePtr file = SourceFile::open(path);
  try {
    return parse_npy(file_payload({file, 0, file->size()}));
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
}

void write_npy(const TensorPtr& tensor, const std::filesystem::path& path, Progress& progress) {
  if (tensor->opaque) fail("a tensor of {} cannot be exported", type_name(tensor->type));
  const auto [code, data] = typed_array(tensor);
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", code,
                  fmt::join(tensor->dims, ", "), tensor->dims.size() == 1 ? "," : "");
  constexpr size_t preamble_bytes = 10;
  header.append(63 - (preamble_bytes + header.size()) % 64, ' ') += '\n';
  header = std::string(npy_magic) + '\x01' + '\0' + static_cast<char>(header.size()) +
           static_cast<char>(header.size() >> 8) + header;

  const PlannedFile file{path.filename(),
                         header.size() + data->size(),
                         {{0, memory_payload(header)}, {header.size(), data}}};
  write_atomically(file, path, path, progress);
}

}  // namespace tare
