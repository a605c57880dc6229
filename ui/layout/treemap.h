// Squarified treemaps, after Bruls, Huizing and van Wijk.
#pragma once

#include <QRectF>
#include <cstdint>
#include <span>
#include <vector>

namespace tare::ui::layout {

/// One rectangle for each amount, with its share of the area, that together cover `bounds`. They
/// come closest to squares if the largest amounts are first. An amount of 0 gets an empty one.
std::vector<QRectF> squarify(std::span<const uint64_t> amounts, QRectF bounds);

}  // namespace tare::ui::layout
