#include "ui/graph/scene/cards.h"

#include <QCoreApplication>
#include <cmath>

#include "core/base/text.h"
#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/graph/scene/typefaces.h"
#include "ui/graph/scene/value_text.h"

namespace tare::ui {
namespace {

constexpr size_t most_rows = 12;
constexpr double widest_title = 440;
constexpr double widest_row_part = 260;
constexpr double narrowest_card = 92;
constexpr double narrowest_layer = 168;
constexpr double mix_bar_room = 3;

class CardWriter {
  Q_DECLARE_TR_FUNCTIONS(tare::ui::CardWriter)

 public:
  CardWriter(const NestedGraph& nested_graph, const Folding& folding, const SceneOptions& options)
      : nested_graph_(nested_graph),
        model_(nested_graph.model()),
        folding_(folding),
        options_(options) {}

  Card write(const Item& item) {
    const bool open = item.layer && folding_[item.layer.index];
    if (item.layer && !open && nested_graph_.layers()[item.layer].is_badge())
      return {.is_hidden = true};
    if (item.node) write_node(item.node);
    if (item.layer) write_layer(item.layer, open);
    if (!item.values.empty()) write_terminal(item);
    if (hidden_rows_ > 0)
      card_.rows.push_back({{}, tr("and %1 more").arg(count_text(hidden_rows_))});
    measure(item, open);
    return std::move(card_);
  }

  static QString summary(const Layer& layer) {
    const QString nodes = node_count_text(layer);
    return layer.weight_bytes == 0 ? nodes : nodes + " · " + size_text(layer.weight_bytes);
  }

 private:
  bool has_room() {
    if (card_.rows.size() < most_rows) return true;
    ++hidden_rows_;
    return false;
  }

  void write_node(NodeId id) {
    const Node& node = model_.node(id);
    card_.title = display(options_.names && !node.name.empty() ? node.name : node.op_type);
    card_.category = op_category(node);
    if (!options_.names) card_.note = display(nested_graph_.layers().module_name(id));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId input = node.inputs[i];
      write_folded_input(id, i);
      if (!nested_graph_.layers().of_weight(input)) continue;
      card_.weight_bytes += weight_bytes(model_, input);
      if (!options_.weights || !has_room()) continue;
      card_.rows.push_back({input_text(model_, id, i), weight_text(model_, input), input});
    }
    for (const Attribute& attribute : node.attributes) {
      if (!options_.attributes || !attribute.graphs.empty() || !has_room()) continue;
      card_.rows.push_back({display(attribute.name), "= " + display(describe(attribute))});
    }
  }

  /// An unpacked weight reads as the weight itself would, with a badge after it.
  void write_folded_input(NodeId id, size_t index) {
    const ValueId input = model_.node(id).inputs[index];
    const Badge badge = make_badge(nested_graph_, folding_, input);
    if (!badge || nested_graph_.layers()[badge.layer].kind != Layer::Kind::side) return;
    ValueId weight = nested_graph_.layers().plumbing().weight_behind(input);
    if (weight) card_.weight_bytes += weight_bytes(model_, weight);
    // After a longer computation, the shape of what is stored says little about the input.
    if (!badge.is_packed && nested_graph_.layers()[badge.layer].node_count > 1) weight = {};
    if (weight && !badge.is_packed && weight_bytes(model_, weight) <= small_tensor_bytes &&
        !model_.node(model_.value(input).producer).is("Identity")) {
      weight = {};
    }
    if (!has_room()) return;
    card_.rows.push_back({input_text(model_, id, index),
                          weight && options_.weights ? weight_text(model_, weight) : QString(),
                          weight, badge});
  }

  /// A block that starts with a product shows the shape of that product's weight.
  void write_kernel(NodeId first) {
    const Node& node = model_.node(first);
    if (!card_.note.isEmpty() || op_category(node) != OpCategory::layer ||
        !card_.title.startsWith(display(node.op_type)))
      return;
    const ValueId weight = nested_graph_.layers().plumbing().weight_behind(node.input(1));
    if (weight) card_.note = weight_text(model_, weight);
  }

  void write_branches(const Layer& holder) {
    for (LayerId child : holder.children) {
      const Layer& branch = nested_graph_.layers()[child];
      if (has_room()) card_.rows.push_back({layer_title(branch), summary(branch)});
    }
  }

  void write_layer(LayerId id, bool open) {
    const Layer& layer = nested_graph_.layers()[id];
    card_.weight_bytes = layer.weight_bytes;
    if (layer.owner) {
      if (!open) write_branches(layer);
      return;
    }
    card_.title = layer_title(layer);
    if (layer.kind != Layer::Kind::graph) {
      card_.note = layer.kind == Layer::Kind::function ? tr("function") : display(layer.type);
    }
    if (open) return;
    if (layer.kind == Layer::Kind::block && !layer.nodes.empty()) write_kernel(layer.nodes.front());
    card_.rows.push_back({{}, summary(layer)});

    const LayerGraph& layer_graph = nested_graph_.layer_graph(id);
    if (nested_graph_.layers().of(layer.graph) == id) return;
    QStringList terminals;
    if (layer_graph.inputs > 0) terminals << stack_title(Item::Kind::input, layer_graph.inputs);
    if (layer_graph.outputs > 0) terminals << stack_title(Item::Kind::output, layer_graph.outputs);
    if (!terminals.empty()) card_.rows.push_back({{}, terminals.join(" · ")});
  }

  static QString stack_title(Item::Kind kind, size_t count) {
    if (kind == Item::Kind::input) return counted_text(count, tr("%1 input"), tr("%1 inputs"));
    if (kind == Item::Kind::output) return counted_text(count, tr("%1 output"), tr("%1 outputs"));
    if (kind == Item::Kind::weight) return counted_text(count, tr("%1 weight"), tr("%1 weights"));
    return tr("%1 values from outside").arg(count_text(count));
  }

  void write_terminal(const Item& item) {
    const bool stacked = item.values.size() > 1;
    const bool weights = item.kind == Item::Kind::weight;
    card_.title = stacked ? stack_title(item.kind, item.values.size())
                          : display(model_.value(item.values.front()).name);
    for (ValueId value : item.values) {
      if (weights) card_.weight_bytes += weight_bytes(model_, value);
      if ((!stacked && !weights) || !has_room()) continue;
      card_.rows.push_back(
          {stacked ? display(model_.value(value).name) : QString(),
           weights ? weight_text(model_, value) : shape_text(*known_type(model_, value)), value});
    }
  }

  void measure(const Item& item, bool open) {
    const Typefaces& faces = Typefaces::instance();
    const auto fit = [&](Face face, QString& text, double room) {
      text = faces.elided(face, text, room);
      return faces.width(face, text);
    };
    const double indent = item.layer ? Card::toggle_width : Card::padding;
    double width = fit(item.layer ? Face::strong : Face::title, card_.title, widest_title);
    const double note_width = fit(Face::detail, card_.note, widest_row_part);
    // An open layer shows its note only where there is room anyway.
    if (!open && note_width > 0) width += Card::padding + note_width;
    for (CardRow& row : card_.rows) {
      const double name = fit(Face::detail, row.name, widest_row_part);
      const double detail = fit(Face::detail, row.detail, widest_row_part);
      width = std::max(width, name + Card::padding + detail + row.badge.rect.width());
    }
    width = std::max(indent + width + Card::padding + 4, !item.layer ? narrowest_card
                                                         : open      ? 0
                                                                     : narrowest_layer);

    double height = Card::header_height;
    if (!card_.rows.empty()) height = card_.row_rect(card_.rows.size()).top() + Card::row_padding;
    if (item.layer && !open) height += item.node ? 2 * mix_bar_room : mix_bar_room;
    // Even sizes put the middle, where wires attach, on a whole pixel.
    card_.rect = {0, 0, 2 * std::ceil(width / 2), 2 * std::ceil(height / 2)};
  }

  const NestedGraph& nested_graph_;
  const Model& model_;
  const Folding& folding_;
  const SceneOptions& options_;
  Card card_;
  size_t hidden_rows_ = 0;
};

}  // namespace

QRectF Card::row_rect(size_t row) const {
  return {rect.x(), rect.y() + header_height + row_padding + row_height * static_cast<double>(row),
          rect.width(), row_height};
}

Badge make_badge(const NestedGraph& nested_graph, const Folding& folding, ValueId value) {
  const Layers& layers = nested_graph.layers();
  const LayerId layer = layers.badge_of(nested_graph.model(), value);
  if (!layer || folding[layer.index]) return {};
  Type packed;
  packed.element = layers.plumbing().packed_type(nested_graph.model(), value);
  Badge badge{layer, element_text(packed), packed.element != ElementType::undefined};
  if (!badge.is_packed) badge.text = u'+' + count_text(layers[layer].node_count);
  badge.rect = {0, 0, 2 * std::ceil(Typefaces::instance().width(Face::label, badge.text) / 2) + 10,
                Badge::height};
  return badge;
}

Card make_card(const NestedGraph& nested_graph, const Item& item, const Folding& folding,
               const SceneOptions& options) {
  return CardWriter(nested_graph, folding, options).write(item);
}

QString layer_title(const Layer& layer) {
  QString name = display(layer.name);
  if (layer.repeats > 0) return name + " ×" + count_text(layer.repeats);
  if (layer.owner && layer.name.find(layer.type) == std::string::npos)
    return display(layer.type) + u' ' + name;
  if (layer.kind == Layer::Kind::graph && !layer.type.empty())
    return name + " · " + display(layer.type);
  return name;
}

QString node_count_text(const Layer& layer) {
  return counted_text(layer.node_count, CardWriter::tr("%1 node"), CardWriter::tr("%1 nodes"));
}

}  // namespace tare::ui
