#include "ui/graph/graph_tooltips.h"

#include <QCoreApplication>
#include <QStringList>

#include "core/analysis/structure/value_type.h"
#include "core/ir/queries.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

constexpr size_t most_values_named = 8;

/// A line each for the time and the error of a node or a layer, where they are known.
QStringList figure_lines(const Appearance& look, auto subject) {
  QStringList lines;
  if (const double seconds = look.times.of(subject); seconds > 0) {
    lines << QCoreApplication::translate("tare::ui::HitDescriber", "Time: %1")
                 .arg(seconds_text(seconds, look.times.of(root_layer)));
  }
  if (const double error = look.errors.of(subject); error > 0) {
    lines << QCoreApplication::translate("tare::ui::HitDescriber", "Own error: %1")
                 .arg(error_text(error));
  }
  return lines;
}

class HitDescriber {
  Q_DECLARE_TR_FUNCTIONS(tare::ui::HitDescriber)

 public:
  HitDescriber(const NestedGraph& nested_graph, const Appearance& look)
      : nested_graph_(nested_graph), model_(nested_graph.model()), look_(look) {}

  QString text() {
    lines_.removeAll(QString());
    return lines_.join(u'\n');
  }

  void add_values(const std::vector<ValueId>& values) {
    if (values.size() == 1) {
      add_value(values[0]);
      return;
    }
    for (size_t i = 0; i < std::min(values.size(), most_values_named); ++i) {
      lines_ << display(model_.value(values[i]).name) + "   " + type_of(values[i]);
    }
    if (values.size() > most_values_named) {
      lines_ << tr("and %1 more").arg(count_text(values.size() - most_values_named));
    }
  }

  void add_value(ValueId value) {
    lines_ << display(model_.value(value).name) << type_of(value);
    if (is_weight(model_, value)) lines_ << exact_size_text(weight_bytes(model_, value));
    add_mark(look_.mark(model_, value));
  }

  void add_item(const Item& item) {
    if (item.node) {
      const Node& node = model_.node(item.node);
      lines_ << display(node.is_standard() ? node.op_type : node.domain + "." + node.op_type);
      if (!item.layer) lines_ << display(node.name) << figure_lines(look_, item.node);
      add_mark(look_.mark(item.node));
    }
    if (item.layer) add_layer(item.layer);
    if (!item.values.empty()) add_values(item.values);
    if (item.kind == Item::Kind::capture) lines_ << tr("From outside this graph");
  }

  void add_badge(LayerId badge) {
    QStringList operators;
    for (NodeId node : nested_graph_.layers()[badge].nodes) {
      if (operators.size() == most_values_named) break;
      const QString name = display(model_.node(node).op_type);
      if (!is_weight_node(model_, node) && !operators.contains(name)) operators << name;
    }
    add_layer(badge);
    lines_ << operators.join(", ") << tr("Click to open");
  }

 private:
  QString type_of(ValueId value) const {
    return display(describe(*value_type(model_, look_.types.get(), value)));
  }

  void add_layer(LayerId layer) {
    lines_ << describe_layer(nested_graph_.layers(), layer, look_);
    if (look_.mark_counts.empty()) return;
    const MarkCount& count = look_.mark_counts[layer.index];
    if (count.removed + count.changed + count.added == 0) return;
    if (look_.marks->are_findings) {
      lines_ << tr("Of its nodes, %1 will not run on the target, and %2 may not run well")
                    .arg(count_text(count.removed), count_text(count.changed));
      return;
    }
    if (look_.marks->compared) {
      lines_ << tr("Of its nodes and weights, %1 are only on this side and %2 differ")
                    .arg(count_text(count.removed + count.added), count_text(count.changed));
      return;
    }
    lines_ << tr("The preview removes %1 and changes %2 of its nodes and weights")
                  .arg(count_text(count.removed), count_text(count.changed));
  }

  void add_mark(const Mark* mark) {
    if (!mark) return;
    if (mark->is_finding) {
      lines_ << display(mark->reason);
      return;
    }
    if (look_.marks->compared) {
      lines_ << (mark->action == Change::Action::changed ? tr("Differs: %1")
                                                         : tr("Only on this side: %1"))
                    .arg(display(mark->reason));
      return;
    }
    lines_ << (mark->action == Change::Action::removed ? tr("Would be removed: %1")
                                                       : tr("Would be changed: %1"))
                  .arg(display(mark->reason));
  }

  const NestedGraph& nested_graph_;
  const Model& model_;
  const Appearance& look_;
  QStringList lines_;
};

}  // namespace

QString describe_hit(const Scene& scene, const Appearance& look, const Hit& hit) {
  HitDescriber describer(scene.nested_graph(), look);
  if (hit.badge) {
    describer.add_badge(hit.badge);
  } else if (hit.wire) {
    describer.add_values(hit.wire->values);
  } else if (hit.value) {
    describer.add_value(hit.value);
  } else if (hit.spot && !hit.on_background) {
    describer.add_item(scene.nested_graph().item(hit.spot));
  }
  return describer.text();
}

QString describe_layer(const Layers& layers, LayerId layer, const Appearance& look) {
  const Layer& record = layers[layer];
  QStringList lines{display(layers.path(layer)), record.owner ? QString() : display(record.type),
                    node_count_text(record) + " · " + exact_size_text(record.weight_bytes)};
  lines << figure_lines(look, layer);
  lines.removeAll(QString());
  return lines.join(u'\n');
}

}  // namespace tare::ui
