// Cuts an area into tiles for a size tree. Their number follows the area, not the tree.
#pragma once

#include <QRectF>
#include <span>
#include <vector>

#include "core/analysis/size/rollup.h"

namespace tare::ui {

/// What a tile stands for, and what the map can zoom into.
struct Region {
  const SizeNode* node = nullptr;
  /// If not 0, only the node's children from this one on, which are too small to show.
  size_t first = 0;

  bool operator==(const Region&) const = default;

  std::span<const SizeNode> children() const { return std::span(node->children).subspan(first); }
  uint64_t bytes() const;
  BytesByKind by_kind() const;
};

struct Tile {
  Region region;
  QRectF rect;
  int depth = 0;
  /// Its children follow it and lie inside it, under a heading.
  bool open = false;
  /// Of a tile that is not open.
  BytesByKind by_kind{};
};

/// The tiles within `region`, each before those that lie in it.
std::vector<Tile> make_tiles(const Region& region, const QRectF& bounds, double heading_height);

}  // namespace tare::ui
