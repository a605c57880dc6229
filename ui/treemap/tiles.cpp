#include "ui/treemap/tiles.h"

#include "core/report/size_charts.h"
#include "ui/layout/treemap.h"

namespace tare::ui {
namespace {

constexpr double least_tile_area = 60;
constexpr double frame_width = 3;
/// Zooming into a crowd of small things must show some of them, or it would lead nowhere.
constexpr size_t least_top_tiles = 100;

/// The children that are large enough to see, and one region for the others.
std::vector<Region> visible_parts(const Region& region, const QRectF& bounds, size_t at_least) {
  const double least_bytes =
      static_cast<double>(region.bytes()) * least_tile_area / (bounds.width() * bounds.height());
  const std::span<const SizeNode> children = region.children();
  std::vector<Region> parts;
  for (size_t index = 0; index < children.size(); ++index) {
    const bool is_small = static_cast<double>(children[index].bytes) < least_bytes;
    if (is_small && index >= at_least && index + 1 < children.size()) {
      parts.push_back({region.node, region.first + index});
      break;
    }
    parts.push_back({&children[index]});
  }
  return parts;
}

void add_tiles(const Region& region, const QRectF& bounds, double heading_height, int depth,
               std::vector<Tile>& tiles) {
  const std::vector<Region> parts = visible_parts(region, bounds, depth == 0 ? least_top_tiles : 1);
  std::vector<uint64_t> amounts;
  amounts.reserve(parts.size());
  for (const Region& part : parts) amounts.push_back(part.bytes());
  const std::vector<QRectF> rects = layout::squarify(amounts, bounds);

  for (size_t index = 0; index < parts.size(); ++index) {
    const Region& part = parts[index];
    const QRectF& rect = rects[index];
    const bool open = part.first == 0 && !part.children().empty() &&
                      rect.width() > 4 * heading_height && rect.height() > 3 * heading_height;
    tiles.push_back({part, rect, depth, open, open ? BytesByKind{} : part.by_kind()});
    if (!open) continue;
    add_tiles(part, rect.adjusted(frame_width, heading_height, -frame_width, -frame_width),
              heading_height, depth + 1, tiles);
  }
}

}  // namespace

uint64_t Region::bytes() const {
  uint64_t rest = node->bytes;
  for (const SizeNode& child : std::span(node->children).first(first)) rest -= child.bytes;
  return rest;
}

BytesByKind Region::by_kind() const {
  return bytes_by_kind(first == 0 ? std::span(node, 1) : children());
}

std::vector<Tile> make_tiles(const Region& region, const QRectF& bounds, double heading_height) {
  std::vector<Tile> tiles;
  if (!bounds.isEmpty()) add_tiles(region, bounds, heading_height, 0, tiles);
  return tiles;
}

}  // namespace tare::ui
