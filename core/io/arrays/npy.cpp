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

/// How an array's elements are stored.
struct NpyElements {
  ElementType type = ElementType::string;
  uint64_t width = 0;
  /// The bytes that a byte order applies to: a number, half a complex one, or a character.
  uint64_t unit = 1;
  bool swapped = false;
};

NpyElements header_elements(std::string_view header) {
  std::string_view code = header_value(header, "descr");
  if (code.starts_with('[')) fail("it holds records; save each field as an array of its own");
  code = code.substr(0, code.find_first_of("'\""));
  const std::string_view kind = code.substr(std::min<size_t>(1, code.size()));
  const bool swapped = code.starts_with('>');
  if (const auto known = std::ranges::find(npy_types, kind, &NpyType::code);
      known != npy_types.end()) {
    const uint64_t width = bit_width(known->type) / 8;
    return {known->type, width, kind[0] == 'c' ? width / 2 : width, swapped};
  }
  if (kind.starts_with('O')) {
    fail(
        "it holds Python objects, not plain numbers or strings. Convert it with astype(str) or "
        "astype(float), and save arrays of different lengths in separate files");
  }
  uint32_t characters = 0;
  if (kind.starts_with('U') || kind.starts_with('S'))
    std::from_chars(kind.data() + 1, kind.data() + kind.size(), characters);
  if (characters == 0) fail("its elements, of type \"{}\", are not plain numbers or strings", code);
  const uint64_t unit = kind[0] == 'U' ? sizeof(char32_t) : 1;
  return {ElementType::string, characters * unit, unit, swapped};
}

// NumPy's strings have one width, and are padded with zeros. Its "U" is UTF-32 and ONNX's strings
// are UTF-8; a path is the standard library's converter between the two.

PayloadPtr unpadded_strings(std::string_view bytes, const NpyElements& elements) try {
  std::string data;
  for (; !bytes.empty(); bytes.remove_prefix(elements.width)) {
    std::string item(bytes.substr(0, elements.width));
    if (elements.unit == sizeof(char32_t)) {
      std::u32string wide(item.size() / sizeof(char32_t), 0);
      std::memcpy(wide.data(), item.data(), item.size());
      item = std::filesystem::path(wide).string();
    }
    append_string_item(data, item.substr(0, item.find_last_not_of('\0') + 1));
  }
  return memory_payload(std::move(data));
} catch (const std::filesystem::filesystem_error&) {
  fail("its strings are not Unicode");
}

template <typename Text>
std::pair<std::string, PayloadPtr> padded_strings(std::vector<Text> items, std::string_view code) {
  size_t width = 1;
  for (const Text& item : items) width = std::max(width, item.size());
  std::string bytes;
  for (Text& item : items) {
    item.resize(width);
    bytes.append(reinterpret_cast<const char*>(item.data()), width * sizeof(item[0]));
  }
  return {fmt::format("{}{}", code, width), memory_payload(std::move(bytes))};
}

std::pair<std::string, PayloadPtr> string_array(const Tensor& tensor) try {
  std::vector<std::u32string> items;
  for (const std::string& item : string_items(tensor))
    items.push_back(std::filesystem::path(item).u32string());
  return padded_strings(std::move(items), "<U");
} catch (const std::filesystem::filesystem_error&) {
  return padded_strings(string_items(tensor), "|S");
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

PayloadPtr part_of(const PayloadPtr& bytes, uint64_t start, uint64_t size) {
  if (const FileSpan* span = bytes->file_span())
    return file_payload({span->file, span->offset + start, size});
  return generated_payload(size, 1, chunk_bytes,
                           [bytes, start](uint64_t offset, std::span<std::byte> out) {
                             bytes->read(start + offset, out);
                           });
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

  const NpyElements elements = header_elements(header);
  const Dims dims = header_dims(header);
  const uint64_t start = 8 + length_bytes + header_length;
  const uint64_t count = *element_count(dims);
  if (count > (bytes->size() - start) / elements.width) {
    fail("it is truncated: its shape needs {}, and it has {}", counted(count, "element"),
         format_count((bytes->size() - start) / elements.width));
  }

  const uint64_t size = count * elements.width;
  const bool is_text = elements.type == ElementType::string;
  const bool column_major =
      header_value(header, "fortran_order").starts_with("True") && dims.size() > 1;
  if (!bytes->in_memory() && !is_text && !elements.swapped && !column_major &&
      size > small_tensor_bytes) {
    return make_tensor(elements.type, dims, part_of(bytes, start, size));
  }
  std::string data = read_part(*bytes, start, size);
  const auto unit = static_cast<ptrdiff_t>(elements.unit);
  for (auto each = data.begin(); elements.swapped && each != data.end(); each += unit)
    std::reverse(each, each + unit);
  if (column_major) data = to_row_major(data, dims, elements.width);
  return make_tensor(elements.type, dims,
                     is_text ? unpadded_strings(data, elements) : memory_payload(std::move(data)));
}

TensorPtr read_npy(const std::filesystem::path& path) {
  const SourceFilePtr file = SourceFile::open(path);
  try {
    return parse_npy(file_payload({file, 0, file->size()}));
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
}

NpyParts encode_npy(const TensorPtr& tensor) {
  if (tensor->opaque) fail("a tensor of {} cannot be exported", type_name(tensor->type));
  const auto [code, data] = typed_array(tensor);
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", code,
                  fmt::join(tensor->dims, ", "), tensor->dims.size() == 1 ? "," : "");
  constexpr size_t preamble_bytes = 10;
  header.append(63 - (preamble_bytes + header.size()) % 64, ' ') += '\n';
  header = std::string(npy_magic) + '\x01' + '\0' + static_cast<char>(header.size()) +
           static_cast<char>(header.size() >> 8) + header;
  return {std::move(header), data};
}

void write_npy(const TensorPtr& tensor, const std::filesystem::path& path, Progress& progress) {
  const auto [header, data] = encode_npy(tensor);
  const PlannedFile file{path.filename(),
                         header.size() + data->size(),
                         {{0, memory_payload(header)}, {header.size(), data}}};
  write_atomically(file, path, path, progress);
}

}  // namespace tare
