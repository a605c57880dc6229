// Search as you type, beside the canvas. Up and Down go through the hits; Enter takes one.
#pragma once

#include <QWidget>
#include <array>
#include <memory>

#include "ui/graph/graph_session.h"

class QLabel;
class QLineEdit;
class QListView;
class QToolButton;

namespace tare {
class SearchIndex;
}

namespace tare::ui {

class SearchResults;

class SearchBar : public QWidget {
  Q_OBJECT

 public:
  explicit SearchBar(GraphSession& session, QWidget* parent = nullptr);

  /// Shows it, ready for typing.
  void start();

 signals:
  /// The keyboard should go back to the canvas.
  void finished();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void build();
  void follow_model();
  void search();
  void show_count();
  void accept();
  void close_bar();

  GraphSession& session_;
  Job index_job_;
  Job search_job_;
  /// What the index is of, or will be once its job ends.
  NestedGraphPtr nested_graph_;
  std::shared_ptr<const Types> types_;
  std::shared_ptr<const SearchIndex> index_;
  /// Enter was pressed before the hits came.
  bool accepting_ = false;

  QLineEdit* field_ = nullptr;
  std::array<QToolButton*, 3> kinds_{};
  QLabel* count_ = nullptr;
  QListView* list_ = nullptr;
  SearchResults* results_;
};

}  // namespace tare::ui
