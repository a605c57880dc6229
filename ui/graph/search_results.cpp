#include "ui/graph/search_results.h"

#include <QCoreApplication>
#include <QPainter>

#include "core/analysis/structure/value_type.h"
#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/graph/paint/graph_colours.h"

namespace tare::ui {

void SearchResults::show(NestedGraphPtr nested_graph, std::shared_ptr<const Types> types,
                         std::vector<SearchHit> hits) {
  beginResetModel();
  nested_graph_ = std::move(nested_graph);
  types_ = std::move(types);
  hits_ = std::move(hits);
  endResetModel();
}

Subject SearchResults::subject(int row) const {
  const SearchHit& hit = hits_.at(row);
  return hit.node ? Subject(hit.node) : Subject(hit.value);
}

int SearchResults::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(hits_.size());
}

QString SearchResults::name(const SearchHit& hit) const {
  const Model& model = nested_graph_->model();
  return display(hit.node ? node_label(model, hit.node) : model.value(hit.value).name);
}

QString SearchResults::detail(const SearchHit& hit) const {
  const Model& model = nested_graph_->model();
  QStringList parts;
  if (hit.node) {
    const Node& node = model.node(hit.node);
    parts << display(node.op_type);
    // A name with slashes already says where it is within its graph.
    const bool says_where = node.name.find('/') != std::string::npos;
    const Layers& layers = nested_graph_->layers();
    parts << display(layers.path(says_where ? layers.of(node.graph) : layers.of(hit.node)));
  } else {
    const bool weight = hit.kind == SearchHit::Kind::weight;
    parts << (weight ? QCoreApplication::translate("tare::ui::SearchResults", "Weight")
                     : QCoreApplication::translate("tare::ui::SearchResults", "Value"))
          << display(describe(*value_type(model, types_.get(), hit.value)));
    if (weight) parts << size_text(weight_bytes(model, hit.value));
  }
  parts.removeAll(QString());
  return parts.join(" · ");
}

QVariant SearchResults::data(const QModelIndex& index, int role) const {
  const SearchHit& hit = hits_.at(index.row());
  if (role == Qt::DisplayRole) return name(hit);
  if (role == detail_role) return detail(hit);
  if (role == Qt::ToolTipRole) return plain_tooltip(name(hit) + u'\n' + detail(hit));
  if (role == category_role && hit.node) {
    return static_cast<int>(op_category(nested_graph_->model().node(hit.node)));
  }
  return {};
}

void SearchResultDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                                 const QModelIndex& index) const {
  painter->save();
  if (option.state & (QStyle::State_Selected | QStyle::State_MouseOver)) {
    painter->fillRect(option.rect,
                      option.state & QStyle::State_Selected ? theme().selected : theme().hover);
  }
  const int line = option.fontMetrics.height();
  const GraphColours colours(theme());
  const QVariant category = index.data(SearchResults::category_role);
  painter->setRenderHint(QPainter::Antialiasing);
  if (category.isValid()) {
    painter->setPen(Qt::NoPen);
    painter->setBrush(colours.operator_fill(static_cast<OpCategory>(category.toInt())));
  } else {
    painter->setPen(colours.layer_outline);
  }
  const double corner = category.isValid() ? 2 : 5;
  painter->drawRoundedRect(QRectF(option.rect.left() + 8.5, option.rect.top() + line / 2.0, 9, 9),
                           corner, corner);

  QRect text = option.rect.adjusted(25, 4, -6, 0);
  painter->setPen(theme().text);
  painter->drawText(
      text, option.fontMetrics.elidedText(index.data().toString(), Qt::ElideLeft, text.width()));
  text.adjust(0, line, 0, 0);
  painter->setPen(theme().muted);
  painter->drawText(text,
                    option.fontMetrics.elidedText(index.data(SearchResults::detail_role).toString(),
                                                  Qt::ElideMiddle, text.width()));
  painter->restore();
}

QSize SearchResultDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const {
  return {100, 2 * option.fontMetrics.height() + 8};
}

}  // namespace tare::ui
