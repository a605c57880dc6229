#include "core/io/arrays/npz.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include <zip.h>

#include "core/base/error.h"
#include "core/base/os/output_file.h"
#include "core/base/os/staging_folder.h"
#include "core/base/text.h"
#include "core/io/arrays/npy.h"
#include "core/io/write/piece_writer.h"
#include "core/ir/limits.h"
#include "core/tensor/lazy_tensors.h"

namespace tare {
namespace {

using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ZipMember = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;

/// Lets libzip read a header and then a payload. It must outlive the archive that it serves.
class ZipSource {
 public:
  ZipSource(std::string header, PayloadPtr bytes, Progress* progress = nullptr)
      : header_(std::move(header)), bytes_(std::move(bytes)), progress_(progress) {}

  zip_source_t* create() {
    zip_source_t* source = zip_source_function_create(&answer, this, &error_);
    if (source == nullptr) throw std::bad_alloc();
    return source;
  }

  /// An exception cannot pass through libzip, so it waits here.
  void rethrow() {
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  }

 private:
  static zip_int64_t answer(void* state, void* data, zip_uint64_t length,
                            zip_source_cmd_t command) {
    ZipSource& self = *static_cast<ZipSource*>(state);
    try {
      return self.obey(command, data, length);
    } catch (...) {
      self.thrown_ = std::current_exception();
      zip_error_set(&self.error_, ZIP_ER_READ, 0);
      return -1;
    }
  }

  zip_int64_t obey(zip_source_cmd_t command, void* data, uint64_t length) {
    const uint64_t size = header_.size() + bytes_->size();
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_OPEN:
        position_ = 0;
        return 0;
      case ZIP_SOURCE_READ:
        return read({static_cast<std::byte*>(data), std::min(length, size - position_)});
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t target =
            zip_source_seek_compute_offset(position_, size, data, length, &error_);
        if (target < 0) return -1;
        position_ = target;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(position_);
      case ZIP_SOURCE_STAT: {
        zip_stat_t& status = *static_cast<zip_stat_t*>(data);
        status.size = size;
        status.valid |= ZIP_STAT_SIZE;
        return sizeof(status);
      }
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error_, data, length);
      default:
        return 0;
    }
  }

  zip_int64_t read(std::span<std::byte> out) {
    const size_t of_header =
        position_ < header_.size()
            ? header_.copy(reinterpret_cast<char*>(out.data()), out.size(), position_)
            : 0;
    if (of_header < out.size())
      bytes_->read(position_ + of_header - header_.size(), out.subspan(of_header));
    position_ += out.size();
    if (progress_ != nullptr) progress_->advance(out.size());
    return std::ssize(out);
  }

  std::string header_;
  PayloadPtr bytes_;
  Progress* progress_;
  uint64_t position_ = 0;
  zip_error_t error_{};
  std::exception_ptr thrown_;
};

/// The arrays that stay in the file keep it open.
class NpzReader : public std::enable_shared_from_this<NpzReader> {
 public:
  explicit NpzReader(const PayloadPtr& bytes) : source_("", bytes), unclaimed_(bytes->size()) {
    zip_source_t* source = source_.create();
    // To libzip, an empty file is a new archive.
    if (bytes->size() > 0) archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (archive_) return;
    zip_source_free(source);
    source_.rethrow();
    fail("it is truncated or damaged, or is not a NumPy .npz or .npy file");
  }

  NamedArrays arrays() {
    NamedArrays found;
    for (int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
      zip_stat_t entry;
      if (zip_stat_index(archive_.get(), index, 0, &entry) != 0)
        fail_damaged(zip_strerror(archive_.get()));
      std::string name = entry.name;
      if (name.ends_with(".npy")) name.resize(name.size() - 4);
      try {
        found.emplace_back(name, parse_npy(content(entry)));
      } catch (const Error& error) {
        fail("the array \"{}\": {}", name, error.what());
      }
    }
    return found;
  }

 private:
  [[noreturn]] void fail_damaged(std::string_view cause) {
    source_.rethrow();
    fail("it is truncated or damaged ({})", cause);
  }

  ZipMember open(uint64_t index) {
    ZipMember member(zip_fopen_index(archive_.get(), index, 0), zip_fclose);
    if (!member) fail_damaged(zip_strerror(archive_.get()));
    return member;
  }

  void claim_bytes(const zip_stat_t& entry) {
    if (entry.size > limits::archive_bytes - unpacked_bytes_) {
      fail("the arrays would take more than {} unpacked, which is Tare's limit",
           format_bytes(limits::archive_bytes));
    }
    // Entries that share their bytes would let a small file fill the memory.
    if (entry.comp_size > unclaimed_) fail_damaged("its arrays overlap");
    unpacked_bytes_ += entry.size;
    unclaimed_ -= entry.comp_size;
  }

  PayloadPtr content(const zip_stat_t& entry) {
    if (entry.encryption_method != ZIP_EM_NONE ||
        (entry.comp_method != ZIP_CM_STORE && entry.comp_method != ZIP_CM_DEFLATE))
      fail("it is compressed or encrypted in a way that NumPy does not use");
    claim_bytes(entry);
    const bool stays = entry.comp_method == ZIP_CM_STORE && entry.size > small_tensor_bytes;
    // libzip compares the checksum when it reaches the end. `data` grows with what is really there,
    // since the declared size may be a lie.
    const ZipMember member = open(entry.index);
    std::string data;
    std::string chunk(std::min<uint64_t>(chunk_bytes, entry.size + 1), '\0');
    uint64_t total = 0;
    for (zip_int64_t got = 1; got > 0 && total <= entry.size; total += got) {
      got = zip_fread(member.get(), chunk.data(), chunk.size());
      if (got < 0) fail_damaged(zip_file_strerror(member.get()));
      if (!stays) data.append(chunk, 0, got);
    }
    if (total != entry.size) fail_damaged("its size is wrong");
    if (!stays) return memory_payload(std::move(data));
    return generated_payload(
        entry.size, 1, chunk_bytes,
        [self = shared_from_this(), index = entry.index](
            uint64_t offset, std::span<std::byte> out) { self->read_stored(index, offset, out); });
  }

  void read_stored(uint64_t index, uint64_t offset, std::span<std::byte> out) {
    const std::lock_guard lock(mutex_);
    const ZipMember member = open(index);
    if (zip_fseek(member.get(), static_cast<zip_int64_t>(offset), SEEK_SET) != 0 ||
        zip_fread(member.get(), out.data(), out.size()) != std::ssize(out))
      fail_damaged(zip_file_strerror(member.get()));
  }

  ZipSource source_;
  ZipArchive archive_{nullptr, zip_discard};
  std::mutex mutex_;
  uint64_t unclaimed_;
  uint64_t unpacked_bytes_ = 0;
};

void add_member(zip_t* archive, const std::string& name, ZipSource& content) {
  // A zip file's names end at a zero.
  const std::string member = (name.find('\0') == name.npos ? name : printable(name)) + ".npy";
  zip_source_t* source = content.create();
  const zip_int64_t index =
      member.size() > UINT16_MAX ? -1 : zip_file_add(archive, member.c_str(), source, 0);
  if (index < 0) {
    zip_source_free(source);
    fail("the name \"{}\" is too long for an .npz file, or is used twice", name);
  }
  zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
}

/// libzip writes no file for an archive without members.
void write_empty_archive(const std::filesystem::path& file, Progress& progress) {
  const PayloadPtr trailer = memory_payload("PK\5\6" + std::string(18, '\0'));
  write_atomically({file.filename(), trailer->size(), {{0, trailer}}}, file, file, progress);
}

}  // namespace

NamedArrays parse_npz(const PayloadPtr& bytes) {
  return std::make_shared<NpzReader>(bytes)->arrays();
}

void write_npz(const NamedArrays& arrays, const std::filesystem::path& file, Progress& progress) {
  if (arrays.empty()) return write_empty_archive(file, progress);
  const StagingFolder folder(file);
  const std::filesystem::path staged = folder.path() / "arrays.npz";
  std::deque<ZipSource> sources;
  ZipArchive archive(zip_open(staged.c_str(), ZIP_CREATE | ZIP_EXCL, nullptr), zip_discard);
  if (!archive) fail("cannot create {}", file.string());
  uint64_t total = 0;
  for (const auto& [name, tensor] : arrays) {
    const NpyParts parts = encode_npy(tensor);
    total += parts.header.size() + parts.elements->size();
    add_member(archive.get(), name, sources.emplace_back(parts.header, parts.elements, &progress));
  }

  progress.begin("Writing", total);
  // This writes the archive, and frees it only if that succeeds.
  zip_t* const closing = archive.release();
  if (zip_close(closing) != 0) archive.reset(closing);
  for (ZipSource& source : sources) source.rethrow();
  if (archive) fail("cannot write {}: {}", file.string(), zip_strerror(archive.get()));
  sync_file(staged, file);
  progress.commit();
  SourceFile::pin(file);
  replace_file(staged, file);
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

TensorPtr array_named(const NamedArrays& arrays, std::string_view name) {
  const auto found = std::ranges::find(arrays, name, &NamedArrays::value_type::first);
  return found == arrays.end() ? nullptr : found->second;
}

}  // namespace tare
