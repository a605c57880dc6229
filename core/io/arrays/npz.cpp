#include "core/io/arrays/npz.h"

#include <cstring>

#include <zlib.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/arrays/npy.h"
#include "core/ir/limits.h"

namespace tare {
namespace {

constexpr uint64_t see_zip64 = UINT32_MAX;

class ZipArchive {
 public:
  explicit ZipArchive(const Payload& bytes) : bytes_(bytes) {}

  NamedArrays arrays() {
    NamedArrays found;
    const uint64_t trailer = trailer_start();
    uint64_t entry = directory_start(trailer);
    while (text(entry, 4) == "PK\x01\x02") {
      const uint64_t name_length = number(entry + 28, 2);
      const uint64_t extra_length = number(entry + 30, 2);
      std::string name = text(entry + 46, name_length);
      if (name.ends_with(".npy")) name.resize(name.size() - 4);
      try {
        found.emplace_back(
            name,
            parse_npy(memory_payload(content(entry, entry + 46 + name_length, extra_length))));
      } catch (const Error& error) {
        fail("the array \"{}\": {}", name, error.what());
      }
      entry += 46 + name_length + extra_length + number(entry + 32, 2);
    }
    const uint64_t listed = number(trailer + 10, 2);
    if (listed != std::min<uint64_t>(found.size(), UINT16_MAX))
      fail("it is damaged: its list of arrays is incomplete");
    return found;
  }

 private:
  std::string text(uint64_t offset, uint64_t length) const {
    if (offset > bytes_.size() || length > bytes_.size() - offset)
      fail("it is truncated or damaged");
    std::string part(length, '\0');
    bytes_.read(offset, std::as_writable_bytes(std::span(part)));
    return part;
  }

  uint64_t number(uint64_t offset, size_t width) const {
    uint64_t value = 0;
    std::memcpy(&value, text(offset, width).data(), width);
    return value;
  }

  uint64_t trailer_start() const {
    constexpr uint64_t longest_trailer = 22 + UINT16_MAX;
    const uint64_t tail = bytes_.size() - std::min(bytes_.size(), longest_trailer);
    const size_t found = text(tail, bytes_.size() - tail).rfind("PK\x05\x06");
    if (found == std::string::npos) fail("it is truncated, or is not a NumPy .npz or .npy file");
    return tail + found;
  }

  uint64_t directory_start(uint64_t trailer) const {
    const uint64_t start = number(trailer + 16, 4);
    // The place of the zip64 trailer is given just before the plain one.
    return start == see_zip64 ? number(number(trailer - 12, 8) + 48, 8) : start;
  }

  std::string content(uint64_t entry, uint64_t extra, uint64_t extra_length) {
    uint64_t size = number(entry + 24, 4);
    uint64_t stored = number(entry + 20, 4);
    uint64_t header = number(entry + 42, 4);
    for (uint64_t field = extra; field + 4 <= extra + extra_length;
         field += 4 + number(field + 2, 2)) {
      if (number(field, 2) != 1) continue;
      uint64_t next = field + 4;
      for (uint64_t* value : {&size, &stored, &header}) {
        if (*value == see_zip64) *value = number(std::exchange(next, next + 8), 8);
      }
    }
    const uint64_t method = number(entry + 10, 2);
    if (method != 0 && method != Z_DEFLATED)
      fail("it is compressed in a way that NumPy does not use");
    count_bytes(size, stored);
    std::string data = text(header + 30 + number(header + 26, 2) + number(header + 28, 2), stored);
    if (method == Z_DEFLATED) data = inflated(data, size);
    if (crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()) !=
        number(entry + 16, 4)) {
      fail("it is damaged: its checksum is wrong");
    }
    return data;
  }

  void count_bytes(uint64_t size, uint64_t stored) {
    if (size > limits::archive_bytes - unpacked_bytes_) {
      fail("the arrays would take more than {} unpacked, which is Tare's limit",
           format_bytes(limits::archive_bytes));
    }
    // Entries that share their bytes would let a small file fill the memory.
    if (stored > bytes_.size() - stored_bytes_) fail("it is truncated or damaged");
    unpacked_bytes_ += size;
    stored_bytes_ += stored;
  }

  /// Grows with what is really there, since the declared size may be a lie.
  static std::string inflated(std::string& compressed, uint64_t size) {
    if (compressed.size() > UINT32_MAX) fail("it is too large");
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(compressed.data()),
                    .avail_in = static_cast<uInt>(compressed.size())};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> closing(&stream, inflateEnd);
    std::string data;
    int status = Z_OK;
    while (status == Z_OK && data.size() <= size) {
      stream.avail_out = static_cast<uInt>(std::min(chunk_bytes, size + 1 - data.size()));
      data.resize(data.size() + stream.avail_out);
      stream.next_out = reinterpret_cast<Bytef*>(data.data() + data.size() - stream.avail_out);
      status = inflate(&stream, Z_NO_FLUSH);
      data.resize(data.size() - stream.avail_out);
    }
    if (status != Z_STREAM_END || data.size() != size)
      fail("it is damaged: it cannot be decompressed");
    return data;
  }

  const Payload& bytes_;
  uint64_t unpacked_bytes_ = 0;
  uint64_t stored_bytes_ = 0;
};

}  // namespace

NamedArrays parse_npz(const PayloadPtr& bytes) {
  return ZipArchive(*bytes).arrays();
}

NamedArrays read_arrays(const std::filesystem::path& path) {
  const SourceFilePtr file = SourceFile::open(path);
  const PayloadPtr bytes = file_payload({file, 0, file->size()});
  try {
    std::array<std::byte, 1> first{};
    if (bytes->size() > 0) bytes->read(0, first);
    return first[0] == std::byte{0x93} ? NamedArrays{{path.stem(), parse_npy(bytes)}}
                                       : parse_npz(bytes);
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
}

}  // namespace tare
