// The treemap under the trail of layers that it is zoomed into, linked with the graph's selection.
#pragma once

#include <QWidget>

#include "ui/document/size_analysis.h"

class QHBoxLayout;

namespace tare::ui {

class GraphPage;
class TreemapView;

class TreemapPane : public QWidget {
  Q_OBJECT

 public:
  explicit TreemapPane(GraphPage& graph);

  /// Null forgets the zoom.
  void set_accounts(const AccountsPtr& accounts);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void show_trail();
  void follow_selection();

  GraphPage& graph_;
  AccountsPtr accounts_;
  TreemapView* map_;
  QHBoxLayout* trail_;
};

}  // namespace tare::ui
