#include <zlib.h>

#include "core/base/error.h"
#include "core/io/arrays/npy.h"
#include "core/io/arrays/npz.h"
#include "core/io/arrays/tensor_file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/models.h"
#include "tests/support/stored_models.h"

namespace tare::fuzz {
namespace {

using namespace testing;

template <typename Number>
std::string little_endian(uint64_t number) {
  return {reinterpret_cast<const char*>(&number), sizeof(Number)};
}

std::string deflated(std::string_view bytes) {
  std::string wrapped(compressBound(bytes.size()), '\0');
  uLongf size = wrapped.size();
  compress(reinterpret_cast<Bytef*>(wrapped.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  // Zip has neither zlib's header nor its checksum.
  return wrapped.substr(2, size - 6);
}

/// An archive of one array, named "x".
std::string zipped(std::string_view array, bool compressed, bool zip64) {
  const std::string stored = compressed ? deflated(array) : std::string(array);
  const auto size = [&](size_t bytes) { return little_endian<uint32_t>(zip64 ? ~0U : bytes); };
  const std::string extra = !zip64 ? ""
                                   : little_endian<uint32_t>(0x100001) +
                                         little_endian<uint64_t>(array.size()) +
                                         little_endian<uint64_t>(stored.size());
  const std::string facts = little_endian<uint16_t>(compressed ? Z_DEFLATED : 0) +
                            std::string(4, '\0') +
                            little_endian<uint32_t>(crc32_z(
                                0, reinterpret_cast<const Bytef*>(array.data()), array.size())) +
                            size(stored.size()) + size(array.size()) + little_endian<uint16_t>(5) +
                            little_endian<uint16_t>(extra.size());
  const std::string body = "PK\3\4" + std::string(4, '\0') + facts + "x.npy" + extra + stored;
  const std::string list =
      "PK\1\2" + std::string(6, '\0') + facts + std::string(14, '\0') + "x.npy" + extra;
  return body + list + "PK\5\6" + little_endian<uint64_t>(0x1000100000000) +
         little_endian<uint32_t>(list.size()) + little_endian<uint32_t>(body.size()) +
         std::string(2, '\0');
}

/// The arrays with all their elements, or nothing if they are refused.
template <typename Read>
std::optional<std::string> contents(Read read) {
  NamedArrays arrays;
  try {
    arrays = read();
  } catch (const Error&) {
    return std::nullopt;
  }
  std::string all;
  for (const auto& [name, tensor] : arrays) {
    require(element_count(tensor->dims) &&
                (tensor->type == ElementType::string
                     ? string_items(*tensor).size() == tensor->count()
                     : tensor->bytes() == packed_bytes(tensor->type, tensor->count())),
            "an array does not have the bytes of its shape");
    all += describe(*tensor) + tensor->data->read_all();
  }
  return all;
}

void run_arrays(std::string_view input, Effort /*effort*/) {
  const PayloadPtr bytes = memory_payload(std::string(input));
  const bool is_single = input.starts_with('\x93');
  const auto in_memory =
      contents([&] { return is_single ? NamedArrays{{"x", parse_npy(bytes)}} : parse_npz(bytes); });

  static const TempFolder folder;
  std::filesystem::remove(folder / "x");
  write_file(folder / "x", input);
  require(contents([&] { return read_arrays(folder / "x"); }) == in_memory,
          "a file reads differently from the same bytes in memory");

  Progress progress;
  contents([&] { return NamedArrays{{"x", read_tensor_file(folder / "x", progress)}}; });

  // A mutation seldom gets past an archive's checksum, so arrays are also zipped here.
  if (!is_single) return;
  const std::string archive = zipped(input, input.size() % 8 == 0, input.size() % 3 == 0);
  require(contents([&] { return parse_npz(memory_payload(archive)); }) == in_memory,
          "an array reads differently from within an archive");

  if (!in_memory) return;
  const NpyParts parts = encode_npy(parse_npy(bytes));
  const PayloadPtr written = memory_payload(parts.header + parts.elements->read_all());
  require(contents([&] { return NamedArrays{{"x", parse_npy(written)}}; }) == in_memory,
          "an array reads differently after it is written");
}

std::vector<std::string> array_seeds() {
  std::vector<std::string> seeds;
  for (const char* type : {"<f4", ">i2", "|b1", ">c8", "|S3", "<U1"}) {
    for (const char* rest : {"False, 'shape': ()", "True, 'shape': (2, 3, 4)",
                             "False, 'shape': (300,)", "True, 'shape': (0, 2L)"}) {
      const std::string header =
          fmt::format("{{'descr': '{}', 'fortran_order': {}}}\n", type, rest);
      const std::string array = "\x93NUMPY" + little_endian<uint16_t>(1) +
                                little_endian<uint16_t>(header.size()) + header +
                                counting_floats(seeds.size() % 8 == 4 ? 600 : 48);
      seeds.insert(seeds.end(),
                   {array, zipped(array, seeds.size() % 4 == 0, seeds.size() % 3 == 0)});
    }
  }
  // TensorProtos: two bytes of raw data, and a string with a name.
  seeds.insert(seeds.end(), {"\x08\2\x10\2\x4a\2xy", "\x10\x08\x32\2hi\x42\1x"});
  return seeds;
}

}  // namespace

const Target arrays_target{"arrays", run_arrays, array_seeds};

}  // namespace tare::fuzz
