// The tree of a model's layers with their nodes and bytes, for a dock. Choosing a row goes to that
// layer in the graph, and activating it opens or folds it there. It follows the selection.
#pragma once

#include <QWidget>

class QTreeView;

namespace tare::ui {

class GraphPage;
class GraphSession;
class LayerModel;
class StateStack;

class LayerPanel : public QWidget {
  Q_OBJECT

 public:
  explicit LayerPanel(GraphPage& page, QWidget* parent = nullptr);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void show_columns();
  void follow_scene(bool fresh);
  void follow_selection();
  void choose(const QModelIndex& index);
  void toggle(const QModelIndex& index);
  void show_menu(const QPoint& point);

  GraphPage& page_;
  GraphSession& session_;
  LayerModel* model_;
  QTreeView* tree_;
  StateStack* states_;
  bool following_ = false;
};

}  // namespace tare::ui
