#include "ui/graph/paint/card_painter.h"

#include <numeric>

#include "ui/common/text.h"
#include "ui/graph/paint/badge_painter.h"

namespace tare::ui {
namespace {

double text_width(Face face, const QString& text) {
  return Typefaces::instance().width(face, text);
}

bool is_removal(const Mark* mark) {
  return mark && mark->action == Change::Action::removed;
}

bool is_addition(const Mark* mark) {
  return mark && mark->action == Change::Action::added;
}

QColor mark_colour(const Mark* mark, const Theme& colours) {
  return is_removal(mark) ? colours.danger : is_addition(mark) ? colours.good : colours.warning;
}

}  // namespace

CardPainter::CardPainter(const PaintContext& context, uint32_t index)
    : context_(context),
      colours_(context.look.colours),
      surface_(context.surface),
      spot_{context.panel.layer, index},
      card_(context.panel.cards[index]),
      item_(context.scene.nested_graph().item(spot_)),
      rect_(card_.rect.translated(context.origin)),
      dimmed_(context.look.is_dimmed(item_)) {
  if (item_.node) mark_ = context.look.mark(item_.node);
  if (item_.kind == Item::Kind::weight && item_.values.size() == 1) {
    mark_ = context.look.mark(context.scene.nested_graph().model(), item_.values[0]);
  }
}

HeatScale CardPainter::scale() const {
  return context_.look.scale(context_.scene.nested_graph().layers());
}

QColor CardPainter::header_fill() const {
  QColor fill = item_.node    ? colours_.operator_fill(card_.category)
                : item_.layer ? colours_.layer
                              : colours_.terminal;
  if (context_.look.is_heated()) {
    const double amount = scale().amount(figure());
    fill = amount > 0 ? colours_.heat(amount) : item_.node ? colours_.weightless : fill;
  }
  if (is_addition(mark_)) return colours_.theme.good;
  return is_removal(mark_) ? blend(colours_.card, colours_.theme.danger, 0.16F) : fill;
}

QColor CardPainter::frame_fill() const {
  return colours_.frame_fill(context_.scene.nested_graph().layers()[item_.layer].depth);
}

double CardPainter::radius() const {
  if (item_.layer) return 8;
  return !item_.node && card_.rows.empty() ? Card::header_height / 2 : 5;
}

void CardPainter::paint() const {
  if (context_.detail == Detail::blocks) {
    const QColor fill = header_fill();
    const bool pale = fill == colours_.layer || fill == colours_.terminal;
    surface_.box(rect_, 0, ink(pale ? colours_.layer_outline : fill), {});
    paint_state();
    return;
  }
  paint_body();
  if (context_.detail >= Detail::titles) {
    const QColor fill = header_fill();
    const QColor text = is_removal(mark_) ? colours_.theme.danger : colours_.text_on(fill);
    paint_title(ink(text));
    paint_note(ink(blend(text, fill, 0.32F)));
    if (item_.layer) paint_toggle(ink(text));
    for (size_t i = 0; i < card_.rows.size(); ++i) paint_row(i);
  }
  if (item_.layer) paint_operator_mix();
  paint_state();
  paint_mark_counts();
  paint_figure();
}

void CardPainter::paint_body() const {
  const bool alone = card_.rows.empty();
  const QColor fill = header_fill();
  if (item_.layer) {
    // A second sheet behind it says that there is more inside.
    const bool is_stack = context_.scene.nested_graph().layers()[item_.layer].repeats > 0;
    for (int offset = is_stack ? 8 : 0; offset > 0; offset -= 4) {
      surface_.box(rect_.adjusted(offset, offset / 2.0, offset, -offset / 2.0), radius(),
                   ink(colours_.layer), {ink(colours_.layer_outline)});
    }
    surface_.box(rect_.adjusted(5, rect_.height() - 14, -5, 3), 6, ink(colours_.frame_outline), {});
  }
  if (!alone) {
    surface_.box(rect_, radius(), ink(item_.layer ? colours_.layer : colours_.card),
                 {ink(item_.layer ? colours_.layer_outline : colours_.card_outline)});
  }
  if (fill != colours_.layer) paint_header(ink(fill), alone);
  if (!item_.node && !item_.layer) {
    surface_.box(rect_, radius(), {},
                 {ink(colours_.layer_outline), 1, item_.kind == Item::Kind::capture});
  }
}

void CardPainter::paint_header(const QColor& fill, bool alone) const {
  QRectF header(rect_.topLeft(), QSizeF(rect_.width(), Card::header_height));
  surface_.box(header, radius(), fill, {});
  if (!alone) surface_.box(header.adjusted(0, Card::header_height / 2, 0, 0), 0, fill, {});
}

/// A wide open layer keeps its title in view, between the wires that enter it.
double CardPainter::layer_title_left() const {
  const double home = rect_.left() + Card::toggle_width;
  double left = context_.visible.left() + Card::padding;
  if (!card_.inner || item_.node || left <= home) return home;
  const double width = text_width(Face::strong, card_.title);
  if (context_.scene.options().direction == layout::Direction::down) {
    std::vector<double> wires;
    for (const Panel::Port& port : card_.inner->entries)
      wires.push_back(rect_.left() + port.offset);
    std::ranges::sort(wires);
    for (const double x : wires) {
      if (x > left - Card::padding && x < left + width + Card::padding) left = x + Card::padding;
    }
  }
  return left + width + Card::padding <= rect_.right() ? left : home;
}

void CardPainter::paint_title(const QColor& colour) const {
  const Face face = item_.layer ? Face::strong : Face::title;
  const double width = text_width(face, card_.title);
  double left = item_.layer ? layer_title_left() : rect_.left() + Card::padding;
  if (!item_.layer && card_.note.isEmpty()) left = rect_.center().x() - width / 2;
  context_.write(left, header_middle(), card_.title, face, colour);
  if (is_removal(mark_) && !mark_->is_finding) strike(left, width, header_middle(), colour);
}

void CardPainter::paint_note(const QColor& colour) const {
  if (context_.detail < Detail::everything) return;
  context_.write(rect_.right() - Card::padding - text_width(Face::detail, card_.note),
                 header_middle(), card_.note, Face::detail, colour);
}

void CardPainter::paint_toggle(const QColor& colour) const {
  const QPointF middle(rect_.left() + Card::toggle_width / 2 + 1, header_middle());
  if (context_.hover.on_toggle && context_.hover.spot == spot_) {
    surface_.box({middle - QPointF(8, 8), QSizeF(17, 17)}, 4, blend(header_fill(), colour, 0.18F),
                 {});
  }
  surface_.line(std::array{middle - QPointF(4, 0), middle + QPointF(4, 0)}, {colour});
  if (card_.inner) return;
  surface_.line(std::array{middle - QPointF(0, 4), middle + QPointF(0, 4)}, {colour});
}

void CardPainter::paint_row(size_t index) const {
  const CardRow& row = card_.rows[index];
  const QRectF rect = card_.row_rect(index).translated(context_.origin);
  const bool selected = row.value && row.value == context_.look.selected_value;
  const bool hovered =
      row.value && context_.hover.spot == spot_ && row.value == context_.hover.value;
  if (selected || hovered) {
    surface_.box(rect.adjusted(3, 0, -3, 0), 3,
                 selected ? colours_.theme.selected : colours_.theme.hover,
                 {selected ? colours_.selection : QColor()});
  }
  paint_badge(context_, row.badge, dimmed_);
  if (context_.detail < Detail::everything) return;

  const Model& model = context_.scene.nested_graph().model();
  const bool is_weight =
      static_cast<bool>(context_.scene.nested_graph().layers().of_weight(row.value));
  const Mark* mark = is_weight ? context_.look.mark(model, row.value) : nullptr;
  const QColor marked = mark_colour(mark, colours_.theme);
  const bool summary = item_.layer && row.name.isEmpty();
  const double left = rect.left() + (summary ? Card::toggle_width : Card::padding);
  const double y =
      rect.center().y() - (summary && !item_.node ? (context_.look.is_heated() ? 2 : 6) : 0);
  const double name = row.name.isEmpty() ? 0 : text_width(Face::detail, row.name) + 5;
  context_.write(left, y, row.name, Face::detail, ink(mark ? marked : colours_.theme.text));
  context_.write(left + name, y, row.detail, Face::detail,
                 ink(mark ? marked : colours_.theme.muted));
  if (!mark || mark->is_finding) return;
  strike(left, name + text_width(Face::detail, row.detail), y + (is_removal(mark) ? 0 : 6),
         ink(marked));
}

void CardPainter::strike(double left, double width, double y, const QColor& colour) const {
  surface_.line(std::array{QPointF(left - 1, y), QPointF(left + width + 1, y)}, {colour});
}

/// A bar that shows which kinds of operator a folded layer holds, or its share of the figure.
void CardPainter::paint_operator_mix() const {
  const NestedGraph& nested_graph = context_.scene.nested_graph();
  QRectF bar(rect_.left() + Card::toggle_width,
             rect_.bottom() - (item_.node || context_.look.is_heated() ? 6 : 9),
             rect_.width() - Card::toggle_width - 12, 3);
  if (context_.look.is_heated()) {
    surface_.box(bar, 0, ink(colours_.weightless), {});
    if (figure() == 0) return;
    bar.setWidth(bar.width() * figure() / std::max(scale().most, scale().least()));
    surface_.box(bar, 0, ink(colours_.theme.text), {});
    return;
  }
  const auto& counts = nested_graph.layer_graph(item_.layer).operators;
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const double length = bar.width();
  for (size_t i = 0; i < op_category_count; ++i) {
    if (counts[i] == 0) continue;
    bar.setWidth(length * counts[i] / total);
    const QColor hue = colours_.operator_fill(static_cast<OpCategory>(i));
    surface_.box(bar, 0, ink(blend(hue, Qt::white, 0.18F)), {});
    bar.moveLeft(bar.right());
  }
}

void CardPainter::paint_state() const {
  if (mark_) {
    surface_.box(rect_, radius(), {},
                 {ink(mark_colour(mark_, colours_.theme)), is_removal(mark_) ? 1.0 : 2.0,
                  !is_addition(mark_)});
  }
  const Hit& hover = context_.hover;
  const bool selected = context_.look.selected == spot_;
  if (selected || (hover.spot == spot_ && !hover.on_background && !hover.wire)) {
    surface_.box(rect_.adjusted(-3, -3, 3, 3), radius() + 3, {},
                 {colours_.selection, selected ? 2.0 : 1.0});
  }
}

/// On a folded layer, how much of what it hides a preview removes and changes.
void CardPainter::paint_mark_counts() const {
  if (!item_.layer || context_.look.mark_counts.empty()) return;
  const MarkCount& count = context_.look.mark_counts[item_.layer.index];
  double right = rect_.right() - 6;
  for (const auto& [number, sign, colour] : {std::tuple{count.removed, u'−', colours_.theme.danger},
                                             {count.changed, u'~', colours_.theme.warning},
                                             {count.added, u'+', colours_.theme.good}}) {
    if (number == 0) continue;
    const QString text = (context_.look.marks->are_findings ? u'!' : sign) + count_text(number);
    const double width = text_width(Face::detail, text) + 10;
    const QRectF badge(right - width, rect_.top() - 8, width, 14);
    surface_.box(badge, 7, ink(colour), {});
    if (context_.detail >= Detail::titles) {
      context_.write(badge.left() + 5, badge.center().y(), text, Face::detail,
                     colours_.theme.surface);
    }
    right = badge.left() - 3;
  }
}

/// A measured figure, as a tag on the card's corner. Sizes are in the rows already.
void CardPainter::paint_figure() const {
  if (!is_measured(context_.look.colouring) || context_.detail < Detail::everything) return;
  if (scale().amount(figure()) == 0) return;
  const QString text = scale().text(figure());
  const double width = text_width(Face::detail, text) + 10;
  const QRectF tag(rect_.left() - 14, rect_.top() - 10, width, 14);
  surface_.box(tag, 7, ink(colours_.card), {ink(colours_.layer_outline)});
  context_.write(tag.left() + 5, tag.center().y(), text, Face::detail, ink(colours_.theme.text));
}

void CardPainter::paint_frame() const {
  const QColor outline = item_.node ? header_fill() : colours_.frame_outline;
  surface_.box(rect_, radius(), frame_fill(), {ink(outline)});
}

void CardPainter::paint_heading() const {
  const QRectF heading(
      rect_.topLeft(),
      QSizeF(rect_.width(), card_.row_rect(card_.rows.size()).top() - card_.rect.top()));
  const double title_width = text_width(Face::strong, card_.title);
  if (heading.intersects(context_.visible) && item_.node) {
    // The node itself stays small, on the corner of the frame around its graphs.
    surface_.box({rect_.topLeft(),
                  QSizeF(Card::toggle_width + title_width + Card::padding, Card::header_height)},
                 radius(), ink(header_fill()), {});
  }
  if (heading.intersects(context_.visible) && context_.detail >= Detail::titles) {
    const QColor text = ink(item_.node ? colours_.text_on(header_fill())
                                       : blend(colours_.theme.text, colours_.theme.muted, 0.45F));
    const double title_end = layer_title_left() - rect_.left() + title_width;
    paint_toggle(text);
    paint_title(text);

    const double note_start = rect_.width() - Card::padding - text_width(Face::detail, card_.note);
    const bool crossed = context_.scene.options().direction == layout::Direction::down &&
                         std::ranges::any_of(card_.inner->entries, [&](const Panel::Port& port) {
                           return port.offset > note_start - 4;
                         });
    if (note_start > title_end + Card::padding && !crossed) paint_note(ink(colours_.theme.muted));
    for (size_t i = 0; i < card_.rows.size(); ++i) paint_row(i);
  }
  paint_state();
}

void CardPainter::paint_block() const {
  const bool heated = context_.look.is_heated() && header_fill() != colours_.layer;
  surface_.box(rect_, 0, ink(heated ? header_fill() : colours_.layer_outline), {});
  paint_state();
}

}  // namespace tare::ui
