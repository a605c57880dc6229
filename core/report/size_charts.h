// What the size charts show, for the window and for the HTML page alike.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/cost/cost.h"
#include "core/analysis/size/rollup.h"

namespace tare {

/// In the order in which they are offered.
inline constexpr std::array all_rollups{RollupBy::kind,  RollupBy::op,    RollupBy::element_type,
                                        RollupBy::layer, RollupBy::graph, RollupBy::file};

/// 0xRRGGBB, warm for waste. Dark text is readable on each, on a light page or a dark one.
uint32_t kind_colour(ByteKind kind);

struct SizeBar {
  std::string label;
  uint64_t bytes = 0;
  BytesByKind by_kind{};
  /// Empty if there is nothing to compare with.
  std::optional<uint64_t> bytes_after;
  /// Empty if only the ledger after has this bar.
  std::optional<size_t> largest_row;
};

/// At most `most` bars, largest first, of which the last may stand for all the rest. `after` may
/// be null. It counts only by kind, operator and type, whose labels no pass can rename.
std::vector<SizeBar> size_bars(const Ledger& ledger, const Ledger* after, RollupBy by, size_t most);

/// The index of the highest step in each of at most `most` equal stretches, so no peak is lost.
std::vector<size_t> peak_steps(std::span<const MemoryStep> steps, size_t most);

/// The bytes of all leaves under these nodes.
BytesByKind bytes_by_kind(std::span<const SizeNode> nodes);

}  // namespace tare
