// Draws one card of a panel.
#pragma once

#include "ui/graph/paint/paint_context.h"

namespace tare::ui {

class CardPainter {
 public:
  CardPainter(const PaintContext& context, uint32_t index);

  /// A node, a terminal or a folded layer.
  void paint() const;
  /// An open layer is drawn in two parts, beneath and above its content.
  void paint_frame() const;
  void paint_heading() const;
  /// An open layer that is too small on the screen to show its content.
  void paint_block() const;

  QColor frame_fill() const;

 private:
  QColor ink(const QColor& colour) const { return context_.faded(colour, dimmed_); }
  HeatScale scale() const;
  double figure() const { return context_.look.figure(item_, card_); }
  QColor header_fill() const;
  double radius() const;
  double layer_title_left() const;
  double header_middle() const { return rect_.top() + Card::header_height / 2; }

  void paint_body() const;
  void paint_header(const QColor& fill, bool alone) const;
  void paint_title(const QColor& colour) const;
  void paint_note(const QColor& colour) const;
  void paint_toggle(const QColor& colour) const;
  void paint_row(size_t index) const;
  void paint_operator_mix() const;
  void paint_state() const;
  void paint_mark_counts() const;
  void paint_figure() const;
  void strike(double left, double width, double y, const QColor& colour) const;

  const PaintContext& context_;
  const GraphColours& colours_;
  Surface& surface_;
  Spot spot_;
  const Card& card_;
  const Item& item_;
  QRectF rect_;
  const Mark* mark_ = nullptr;
  bool dimmed_;
};

}  // namespace tare::ui
