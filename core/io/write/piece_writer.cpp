#include "core/io/write/piece_writer.h"

#include <algorithm>
#include <memory>

#include "core/base/os/output_file.h"
#include "core/base/os/staging_folder.h"
#include "core/base/parallel.h"

namespace tare {
namespace {

/// The unit of work, of write-back and of cancellation.
constexpr uint64_t stripe_bytes = uint64_t{4} << 20;
/// Shorter runs are gathered, so that many small tensors do not cost a system call each.
constexpr uint64_t least_copied_bytes = uint64_t{64} << 10;

/// Where each stripe begins, and where the last one ends. A computed payload is cut only at round
/// offsets of its own, so that no element or block of its source is read for two stripes.
std::vector<uint64_t> stripe_bounds(const PlannedFile& file) {
  std::vector<uint64_t> bounds{0};
  for (const Piece& piece : file.pieces) {
    const uint64_t base = piece.bytes->file_span() ? 0 : piece.offset;
    while (piece.offset + piece.bytes->size() - bounds.back() > stripe_bytes) {
      const uint64_t last = bounds.back();
      bounds.push_back(last < piece.offset ? piece.offset
                                           : last + stripe_bytes - (last - base) % stripe_bytes);
    }
  }
  if (bounds.back() < file.size) bounds.push_back(file.size);
  return bounds;
}

void write_stripe(const OutputFile& out, const PlannedFile& file, uint64_t begin, uint64_t end) {
  const auto buffer = std::make_unique_for_overwrite<std::byte[]>(end - begin);
  const auto range = [&](uint64_t from, uint64_t to) {
    return std::span(buffer.get() + (from - begin), to - from);
  };
  // The buffer holds the bytes between these two offsets.
  uint64_t written = begin;
  uint64_t filled = begin;

  auto piece = std::ranges::partition_point(
      file.pieces, [&](const Piece& each) { return each.offset + each.bytes->size() <= begin; });
  for (; piece != file.pieces.end() && piece->offset < end; ++piece) {
    const uint64_t from = std::max(begin, piece->offset);
    const uint64_t to = std::min(end, piece->offset + piece->bytes->size());
    const uint64_t skipped = from - piece->offset;
    const FileSpan* span = piece->bytes->file_span();
    if (span && to - from >= least_copied_bytes &&
        out.copy(from, *span->file, span->offset + skipped, to - from)) {
      out.write(written, range(written, filled));
      written = to;
    } else {
      std::ranges::fill(range(filled, from), std::byte{0});
      piece->bytes->read(skipped, range(from, to));
    }
    filled = to;
  }
  out.write(written, range(written, filled));
}

/// Keeps the disk busy and the writer only a little ahead of it, so that the final sync, which
/// cannot be cancelled, is short.
void write_behind(const OutputFile& out, const std::vector<uint64_t>& bounds, size_t stripe) {
  constexpr size_t stripes_ahead = 16;
  // A large file would push its own source out of the cache, and finding fresh memory for it can
  // take longer than the disk does.
  constexpr uint64_t most_cached_bytes = uint64_t{128} << 20;
  out.start_write_back(bounds[stripe], bounds[stripe + 1] - bounds[stripe]);
  if (stripe < stripes_ahead) return;
  const uint64_t offset = bounds[stripe - stripes_ahead];
  const uint64_t length = bounds[stripe - stripes_ahead + 1] - offset;
  out.await_write_back(offset, length);
  if (bounds.back() > most_cached_bytes) out.drop_from_cache(offset, length);
}

}  // namespace

void write_pieces(const PlannedFile& file, const std::filesystem::path& folder,
                  const std::filesystem::path& shown, Progress& progress, Durability durability) {
  const OutputFile out(folder / file.name, file.size, shown);
  const std::vector<uint64_t> bounds = stripe_bounds(file);
  parallel_for(bounds.size() - 1, [&](size_t stripe) {
    const uint64_t begin = bounds[stripe];
    const uint64_t end = bounds[stripe + 1];
    write_stripe(out, file, begin, end);
    if (durability == Durability::synced) write_behind(out, bounds, stripe);
    progress.advance(end - begin);
  });
  if (durability == Durability::synced) out.sync();
}

void write_atomically(const PlannedFile& file, const std::filesystem::path& target,
                      const std::filesystem::path& shown, Progress& progress) {
  progress.begin("Writing", file.size);
  const StagingFolder folder(target);
  write_pieces(file, folder.path(), shown, progress);
  progress.commit();
  SourceFile::pin(target);
  replace_file(folder.path() / file.name, target);
}

}  // namespace tare
