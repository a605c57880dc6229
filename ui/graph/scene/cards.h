// What is written on each item, and how much room that takes.
#pragma once

#include <QRectF>
#include <QString>
#include <memory>
#include <vector>

#include "ui/graph/scene/folding.h"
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

/// The mark on a row or a wire that stands for folded plumbing. A click on it opens `layer`.
struct Badge {
  static constexpr double height = 13;

  LayerId layer;
  /// The narrow type, as in "i8", or else the number of nodes, as in "+7".
  QString text;
  bool is_packed = false;
  /// In the coordinates of the panel, once that is laid out.
  QRectF rect;

  explicit operator bool() const { return static_cast<bool>(layer); }
};

/// Empty unless a folded badge makes the value. Its rect has the size that the text needs.
Badge make_badge(const NestedGraph& nested_graph, const Folding& folding, ValueId value);

struct CardRow {
  QString name;
  QString detail;
  /// The weight or terminal that the row stands for.
  ValueId value;
  Badge badge;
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
  /// Beside the title: a layer's class, or the module that a node is.
  QString note;
  std::vector<CardRow> rows;
  OpCategory category = OpCategory::other;
  uint64_t weight_bytes = 0;
  /// A folded badge is drawn by its row or its wire. Its card only has that place.
  bool is_hidden = false;
  /// The content of an open layer, which is as large as `rect`.
  std::shared_ptr<const struct Panel> inner;

  QRectF row_rect(size_t row) const;
};

/// Its rect has the size that the text needs: for an open layer, that of the heading.
Card make_card(const NestedGraph& nested_graph, const Item& item, const Folding& folding,
               const SceneOptions& options);

/// "layers ×30", or "If pick" for a node with subgraphs.
QString layer_title(const Layer& layer);
/// "1,412 nodes".
QString node_count_text(const Layer& layer);

}  // namespace tare::ui
