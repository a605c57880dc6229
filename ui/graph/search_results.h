// The hits of a search as a list, two lines for each. Rows are worded only when they are shown.
#pragma once

#include <QAbstractListModel>
#include <QStyledItemDelegate>
#include <vector>

#include "core/analysis/structure/search.h"
#include "ui/graph/scene/nested_graph.h"

namespace tare::ui {

class SearchResults : public QAbstractListModel {
 public:
  enum Role { detail_role = Qt::UserRole, category_role };

  using QAbstractListModel::QAbstractListModel;

  void show(NestedGraphPtr nested_graph, std::shared_ptr<const Types> types,
            std::vector<SearchHit> hits);
  Subject subject(int row) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  QString name(const SearchHit& hit) const;
  QString detail(const SearchHit& hit) const;

  NestedGraphPtr nested_graph_;
  std::shared_ptr<const Types> types_;
  std::vector<SearchHit> hits_;
};

class SearchResultDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override;
  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

}  // namespace tare::ui
