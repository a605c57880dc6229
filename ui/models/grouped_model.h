// The base of the window's lists: groups with rows under them, described one cell at a time and
// only when a view asks.
#pragma once

#include <QAbstractItemModel>
#include <QIcon>
#include <optional>

#include "ui/common/theme.h"

namespace tare::ui {

struct Cell {
  QString text;
  /// Plain. The text itself if empty.
  QString tooltip;
  QColor Theme::* colour = nullptr;
  bool bold = false;
  std::optional<Qt::CheckState> tick;
  QIcon icon;
  /// The text before it was cut short, in UTF-8. Empty if it was not.
  QByteArray uncut;
};

/// A size, with the exact count as its tooltip.
Cell size_cell(uint64_t bytes);
/// By how much something shrinks the files: "−4.1 MB".
Cell saving_cell(int64_t saved_bytes);

class GroupedModel : public QAbstractItemModel {
 public:
  struct Column {
    QString title;
    bool numeric = false;
    /// Scoped names differ at their ends, so they lose their middles.
    Qt::TextElideMode elide = Qt::ElideMiddle;
  };
  struct Place {
    int group = 0;
    /// Negative for the group's own row.
    int row = -1;

    bool is_group() const { return row < 0; }
  };

  static Place place_of(const QModelIndex& index);

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 protected:
  GroupedModel(std::vector<Column> columns, QObject* parent);

  virtual int group_count() const = 0;
  virtual int row_count(int /*group*/) const { return 0; }
  virtual Cell cell(Place place, int column) const = 0;
  /// Called for cells that have a tick.
  virtual void set_ticked(Place /*place*/, bool /*ticked*/) {}

  /// Tells the views that any cell may have changed, though no row came or went.
  void refresh_cells();

 private:
  std::vector<Column> columns_;
};

}  // namespace tare::ui
