#include "ui/graph/layer_panel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTimer>
#include <QTreeView>

#include "ui/common/state_stack.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/graph_session.h"
#include "ui/graph/layer_model.h"

namespace tare::ui {
namespace {

/// A narrower panel has one column of figures, and leaves the rest of its room to the names.
constexpr int least_width_for_two = 280;

/// Underlines a size with its share of the whole.
class ShareDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const double length = (option.rect.width() - 8) * index.data(LayerModel::share_role).toDouble();
    painter->fillRect(QRectF(option.rect.right() - 3 - length, option.rect.bottom() - 2, length, 2),
                      blend(theme().accent, theme().surface, 0.45F));
  }
};

/// Sets a time or an error on the colour that it has in the graph.
class HeatDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const double amount = index.data(LayerModel::heat_role).toDouble();
    if (amount == 0) return;
    const GraphColours colours(theme());
    const QColor fill = colours.heat(amount);
    painter->save();
    painter->fillRect(option.rect.adjusted(2, 1, 0, -1), fill);
    painter->setPen(colours.text_on(fill));
    painter->drawText(option.rect.adjusted(0, 0, -3, 0), Qt::AlignRight | Qt::AlignVCenter,
                      index.data().toString());
    painter->restore();
  }
};

void collect_expanded(const QTreeView& tree, const LayerModel& model, LayerId layer,
                      std::vector<LayerKey>& keys) {
  if (!tree.isExpanded(model.index_of(layer))) return;
  const Layer& record = model.nested_graph()->layers()[layer];
  keys.push_back({record.key});
  for (LayerId child : record.children) collect_expanded(tree, model, child, keys);
}

}  // namespace

LayerPanel::LayerPanel(GraphPage& page, QWidget* parent)
    : QWidget(parent),
      page_(page),
      session_(page.session()),
      model_(new LayerModel(session_.appearance(), this)),
      tree_(new QTreeView),
      states_(new StateStack(tree_)) {
  tree_->setObjectName("layer_tree");
  tree_->setAccessibleName(tr("Layers"));
  tree_->setModel(model_);
  tree_->setItemDelegateForColumn(LayerModel::bytes_column, new ShareDelegate(tree_));
  tree_->setItemDelegateForColumn(LayerModel::figure_column, new HeatDelegate(tree_));
  tree_->setUniformRowHeights(true);
  tree_->setIndentation(12);
  tree_->setTextElideMode(Qt::ElideMiddle);
  tree_->setExpandsOnDoubleClick(false);
  tree_->setContextMenuPolicy(Qt::CustomContextMenu);
  QHeaderView* header = tree_->header();
  header->setStretchLastSection(false);
  header->setResizeContentsPrecision(100);
  header->setSectionResizeMode(LayerModel::name_column, QHeaderView::Stretch);
  header->resizeSection(LayerModel::nodes_column, fontMetrics().horizontalAdvance("000,000") + 12);
  header->resizeSection(LayerModel::bytes_column, fontMetrics().horizontalAdvance("000.0 MB") + 16);
  header->resizeSection(LayerModel::figure_column,
                        fontMetrics().horizontalAdvance("0.000 ms") + 14);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(states_);

  connect(&session_, &GraphSession::scene_changed, this,
          [this](const ScenePtr& previous) { follow_scene(!previous); });
  connect(&session_, &GraphSession::appearance_changed, this, &LayerPanel::show_columns);
  connect(&session_, &GraphSession::selection_changed, this, &LayerPanel::follow_selection);
  connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& chosen) {
            if (!following_ && !chosen.empty()) choose(chosen.front().topLeft());
          });
  // The row of the selected node's layer is marked already, so clicking it changes no selection.
  connect(tree_, &QTreeView::clicked, this, [this](const QModelIndex& index) {
    if (session_.selected() != model_->nested_graph()->subject(LayerModel::layer(index)))
      choose(index);
  });
  // Later, so that expanding many rows measures the names once.
  auto* refit = new QTimer(this);
  refit->setSingleShot(true);
  connect(refit, &QTimer::timeout, this, &LayerPanel::show_columns);
  connect(tree_, &QTreeView::expanded, refit, qOverload<>(&QTimer::start));
  connect(tree_, &QTreeView::collapsed, refit, qOverload<>(&QTimer::start));
  connect(tree_, &QTreeView::activated, this, &LayerPanel::toggle);
  connect(tree_, &QWidget::customContextMenuRequested, this, &LayerPanel::show_menu);
  follow_scene(true);
}

void LayerPanel::resizeEvent(QResizeEvent*) {
  show_columns();
}

void LayerPanel::show_columns() {
  const bool has_figures = is_measured(session_.appearance().colouring);
  // The second column of figures gives way before a name is cut.
  const int names =
      static_cast<QAbstractItemView*>(tree_)->sizeHintForColumn(LayerModel::name_column);
  const int spare = width() - tree_->verticalScrollBar()->sizeHint().width() - names;
  const int column = fontMetrics().horizontalAdvance("000.0 MB") + 16;
  const bool is_narrow = width() < least_width_for_two || spare < 2 * column;
  tree_->setColumnHidden(LayerModel::nodes_column, is_narrow || has_figures);
  tree_->setColumnHidden(LayerModel::bytes_column, is_narrow && has_figures);
  tree_->setColumnHidden(LayerModel::figure_column, !has_figures);
  tree_->header()->viewport()->update();
  tree_->viewport()->update();
}

void LayerPanel::follow_scene(bool fresh) {
  const ScenePtr& scene = session_.scene();
  if (scene) {
    states_->show_content();
  } else if (session_.failure().isEmpty()) {
    states_->show_message(tr("Finding the layers…"));
  } else {
    states_->show_message(tr("No layers"), session_.failure());
  }
  const NestedGraphPtr nested_graph = scene ? scene->shared_nested_graph() : nullptr;
  if (nested_graph == model_->nested_graph()) return;
  std::vector<LayerKey> expanded;
  if (!fresh) collect_expanded(*tree_, *model_, root_layer, expanded);
  const int scroll = fresh ? 0 : tree_->verticalScrollBar()->value();
  model_->set_nested_graph(nested_graph);
  show_columns();
  if (!nested_graph) return;

  for (LayerKey key : expanded) tree_->expand(model_->index_of(nested_graph->find(key)));
  for (LayerId id = root_layer; fresh && id.index < nested_graph->layers().size(); ++id.index) {
    if (scene->panel(id)) tree_->expand(model_->index_of(id));
  }
  tree_->doItemsLayout();
  show_columns();
  tree_->verticalScrollBar()->setValue(scroll);
  follow_selection();
}

void LayerPanel::follow_selection() {
  const NestedGraphPtr& nested_graph = model_->nested_graph();
  if (!nested_graph || following_) return;
  const QScopedValueRollback guard(following_, true);
  const Spot spot = nested_graph->spot(session_.selected());
  if (!spot) {
    tree_->clearSelection();
    return;
  }
  LayerId layer = nested_graph->item(spot).layer ? nested_graph->item(spot).layer : spot.layer;
  if (const LayerId badge = nested_graph->layers()[layer].badge)
    layer = nested_graph->layers()[badge].parent;
  const QModelIndex index = model_->index_of(layer);
  tree_->setCurrentIndex(index);
  tree_->scrollTo(index);
}

void LayerPanel::choose(const QModelIndex& index) {
  const QScopedValueRollback guard(following_, true);
  emit page_.raise_requested();
  session_.reveal(model_->nested_graph()->subject(LayerModel::layer(index)));
}

void LayerPanel::toggle(const QModelIndex& index) {
  const LayerId layer = LayerModel::layer(index);
  if (!layer || layer == root_layer) return;
  const bool open = !session_.is_open(layer);
  session_.set_open(layer, open);
  tree_->setExpanded(model_->index_of(layer), open);
  choose(index);
}

void LayerPanel::show_menu(const QPoint& point) {
  // A right click makes its row the current one, and the menu key has no other.
  const QPersistentModelIndex index = tree_->currentIndex();
  if (!index.isValid()) return;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  for (const bool open : {true, false}) {
    menu->addAction(open ? tr("&Expand All Within") : tr("&Collapse All Within"), this,
                    [this, index, open] {
                      // An edit may have replaced the layers while the menu was open.
                      if (!index.isValid()) return;
                      session_.set_all_open(LayerModel::layer(index), open);
                      choose(index);
                    });
  }
  menu->popup(tree_->viewport()->mapToGlobal(point));
}

}  // namespace tare::ui
