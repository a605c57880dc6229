#include "core/tensor/transposition.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "core/base/parallel.h"
#include "core/tensor/floats.h"
#include "core/tensor/hashing.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/remembered.h"

namespace tare {
namespace {

struct Tile {
  uint64_t row = 0;
  uint64_t column = 0;
  size_t rows = 0;
  size_t columns = 0;
};

size_t element_width(const Tensor& matrix) {
  return bit_width(matrix.type) / 8;
}

std::unique_ptr<std::byte[]> read_tile(const Tensor& matrix, const Tile& tile) {
  const size_t width = element_width(matrix);
  const uint64_t stride = matrix.dims[1] * width;
  const size_t row_bytes = tile.columns * width;
  auto bytes = std::make_unique_for_overwrite<std::byte[]>(tile.rows * row_bytes);
  const size_t rows_at_once = row_bytes == stride ? tile.rows : 1;
  for (size_t row = 0; row < tile.rows; row += rows_at_once) {
    matrix.data->read((tile.row + row) * stride + tile.column * width,
                      {bytes.get() + row * row_bytes, rows_at_once * row_bytes});
  }
  return bytes;
}

bool tile_matches(const Tensor& left, const Tensor& right, const Tile& tile) {
  const size_t width = element_width(left);
  const auto theirs = read_tile(right, {tile.column, tile.row, tile.columns, tile.rows});
  // Only a strip of each side is in the cache at a time.
  constexpr size_t strip = 64;
  const size_t row_bytes = tile.columns * width;
  const Buffer<std::byte> turned(strip * row_bytes);
  for (size_t first = 0; first < tile.rows; first += strip) {
    const size_t rows = std::min(strip, tile.rows - first);
    const auto ours = read_tile(left, {tile.row + first, tile.column, rows, tile.columns});
    kernels().transpose({theirs.get() + first * width, tile.rows * width}, tile.columns, rows,
                        width, {turned.span().data(), row_bytes});
    if (std::memcmp(ours.get(), turned.span().data(), rows * row_bytes) != 0) return false;
  }
  return true;
}

bool all_tiles_match(const Tensor& tall, const Tensor& wide, Progress& progress) {
  constexpr size_t tile_bytes = size_t{4} << 20;
  const auto rows = static_cast<uint64_t>(tall.dims[0]);
  const auto columns = static_cast<uint64_t>(tall.dims[1]);
  const size_t tile_columns = std::min<uint64_t>(columns, 1024);
  const size_t tile_rows = tile_bytes / element_width(tall) / tile_columns;
  const uint64_t across = (columns + tile_columns - 1) / tile_columns;
  const uint64_t down = (rows + tile_rows - 1) / tile_rows;

  std::atomic<bool> matches = true;
  parallel_for(across * down, [&](size_t index) {
    if (!matches) return;
    Tile tile{index / across * tile_rows, index % across * tile_columns};
    tile.rows = std::min(tile_rows, rows - tile.row);
    tile.columns = std::min(tile_columns, columns - tile.column);
    if (!tile_matches(tall, wide, tile)) matches = false;
    progress.advance(2 * tile.rows * tile.columns * element_width(tall));
  });
  return matches;
}

/// The finalizer of SplitMix64.
uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace

TensorPtr transposed(const TensorPtr& matrix) {
  const size_t width = element_width(*matrix);
  const auto rows = static_cast<size_t>(matrix->dims[0]);
  const auto fill = [matrix, width, rows](uint64_t offset, std::span<std::byte> out) {
    const Tile band{0, offset / width / rows, rows, out.size() / width / rows};
    kernels().transpose({read_tile(*matrix, band).get(), band.columns * width}, rows, band.columns,
                        width, {out.data(), rows * width});
  };
  // A band of columns takes a read for each row, so bands are wide.
  constexpr size_t band_bytes = size_t{4} << 20;
  return make_tensor(matrix->type, {matrix->dims[1], matrix->dims[0]},
                     generated_payload(matrix->bytes(), rows * width, band_bytes, fill));
}

uint64_t diagonal_sample(const Tensor& matrix) {
  constexpr uint64_t points = 4;
  const size_t width = element_width(matrix);
  const uint64_t side = std::min(matrix.dims[0], matrix.dims[1]);
  std::string bytes(points * width, '\0');
  for (uint64_t point = 0; point < points; ++point) {
    const uint64_t index = (side - 1) * point / (points - 1);
    matrix.data->read((index * matrix.dims[1] + index) * width,
                      std::as_writable_bytes(std::span(bytes).subspan(point * width, width)));
  }
  return hash_bytes(bytes);
}

TransposeFingerprint transpose_fingerprint(const Tensor& matrix, Progress& progress) {
  // A sum does not depend on the order of its terms, so the transpose need not be formed.
  const size_t width = element_width(matrix);
  const auto columns = static_cast<uint64_t>(matrix.dims[1]);
  TransposeFingerprint sums;
  uint64_t row = 0;
  uint64_t column = 0;
  matrix.data->for_each_chunk(progress, [&](std::span<const std::byte> chunk) {
    for (size_t offset = 0; offset < chunk.size(); offset += width) {
      std::array<uint64_t, 2> words{};
      std::memcpy(words.data(), chunk.data() + offset, width);
      const uint64_t element = scramble(words[0]) + words[1];
      sums.own += scramble(element + (row << 32) + column);
      sums.transposed += scramble(element + (column << 32) + row);
      if (++column == columns) {
        column = 0;
        ++row;
      }
    }
  });
  return sums;
}

bool is_transpose(const Tensor& left, const Tensor& right, Progress& progress) {
  if (left.type != right.type || left.dims != Dims{right.dims[1], right.dims[0]}) return false;
  const auto question = [](const Tensor& other) {
    return " is the transpose of " + std::to_string(other.data->serial());
  };
  if (recalled<bool>(left, question(right)) || recalled<bool>(right, question(left))) return true;
  const bool left_is_tall = left.dims[0] >= left.dims[1];
  if (!all_tiles_match(left_is_tall ? left : right, left_is_tall ? right : left, progress)) {
    return false;
  }
  remember(right, question(left), true);
  return true;
}

}  // namespace tare
