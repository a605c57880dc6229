// The tree view that all lists use. Its rows have one height, so it stays quick at any length.
#pragma once

#include <QTimer>
#include <QTreeView>

class QLineEdit;

namespace tare::ui {

class RowView : public QTreeView {
  Q_OBJECT

 public:
  /// The header data that says where a column's text is cut short.
  static constexpr int elide_role = Qt::UserRole;

  RowView(QAbstractItemModel* model, const QString& name);

  /// The usual widths, in those of a digit. Columns given 0 share the remaining space. Each gives
  /// way or grows so that no text is cut while there is room, until the user drags a border.
  void set_column_widths(const std::vector<int>& digits);
  /// Gives the top rows as many lines as their text needs. For lists that have few of them.
  void wrap_groups();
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
  bool viewportEvent(QEvent* event) override;
  void dataChanged(const QModelIndex& first, const QModelIndex& last,
                   const QList<int>& roles) override;
  bool event(QEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  void fit_columns();

  const QLineEdit* filter_ = nullptr;
  /// Empty once the user has dragged a border.
  std::vector<int> usual_widths_;
  /// The widest that each column's text has been, so that scrolling does not move them to and fro.
  std::vector<int> text_widths_;
  QTimer refit_;
  bool is_fitting_ = false;
};

}  // namespace tare::ui
