// What is written on each item, and how much room that takes.
#pragma once

#include <QRectF>
#include <QString>
#include <memory>
#include <vector>

#include "ui/graph/scene/nested_graph.h"

namespace tare::ui {

/// The choices that change the geometry.
struct SceneOptions {
  layout::Direction direction = layout::Direction::down;
  bool weights = true;
  bool attributes = false;
  /// Nodes show their names in place of their operators, and edges theirs in place of shapes.
  bool names = false;

  bool operator==(const SceneOptions&) const = default;
};

struct CardRow {
  QString name;
  QString detail;
  /// The weight or terminal that the row stands for.
  ValueId value;
};

struct Card {
  static constexpr double header_height = 26;
  static constexpr double row_height = 16;
  static constexpr double row_padding = 3;
  static constexpr double padding = 9;
  /// The room at a layer's left for the mark that opens and folds it.
  static constexpr double toggle_width = 24;

  /// In the coordinates of the layer that holds it.
  QRectF rect;
  QString title;
  /// Beside the title: a layer's class, or the name of a node that holds subgraphs.
  QString note;
  std::vector<CardRow> rows;
  OpCategory category = OpCategory::other;
  uint64_t weight_bytes = 0;
  /// The content of an open layer, which is as large as `rect`.
  std::shared_ptr<const struct Panel> inner;

  QRectF row_rect(size_t row) const;
};

/// Its rect has the size that the text needs: for an open layer, that of the heading.
Card make_card(const NestedGraph& nested_graph, const Item& item, bool open,
               const SceneOptions& options);

/// "1,412 nodes".
QString node_count_text(const Layer& layer);

}  // namespace tare::ui
