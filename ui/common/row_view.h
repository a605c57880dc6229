// The tree view that all lists use. Its rows have one height, so it stays quick at any length.
#pragma once

#include <QTreeView>

class QLineEdit;

namespace tare::ui {

class RowView : public QTreeView {
  Q_OBJECT

 public:
  /// The header data that says where a column's text is cut short.
  static constexpr int elide_role = Qt::UserRole;

  RowView(QAbstractItemModel* model, const QString& name);

  /// In widths of a digit. Columns given 0 share the remaining space.
  void set_column_widths(const std::vector<int>& digits);
  /// Puts the current row on the clipboard, with tabs between its cells.
  void copy_row() const;
  /// While the words in `filter` leave no row, the view says so.
  void watch_filter(const QLineEdit* filter) { filter_ = filter; }
  /// What it shows in place of rows.
  QString empty_text() const;

 signals:
  /// A row was clicked outside its tick box, or Enter was pressed on it.
  void chosen(const QModelIndex& index);

 protected:
  void dataChanged(const QModelIndex& first, const QModelIndex& last,
                   const QList<int>& roles) override;
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  const QLineEdit* filter_ = nullptr;
};

}  // namespace tare::ui
