// What the window shows for a folder or several files: the models, the duplicates between them,
// and beside those the panel that merges or shares them.
#pragma once

#include <QWidget>

#include "ui/document/combiner.h"

class QLabel;
class QTabWidget;

namespace tare::ui {

class CombinationModel;
class CommonWeightsModel;
class RowView;
class StateStack;

class CollectionPage : public QWidget {
  Q_OBJECT

 public:
  CollectionPage(Collection& collection, Combiner& combiner, QAction* save, QAction* optimize_all);

  void show_preview();

 signals:
  void open_requested(const QString& path);
  void target_requested();

 private:
  QWidget* make_models(QAction* optimize_all);
  QWidget* make_tabs();
  void show_listing();
  void follow_collection();
  void follow_combiner();
  void list_changes(const CombinationPtr& preview);

  Collection& collection_;
  Combiner& combiner_;
  QLabel* headline_;
  QLabel* detail_;
  RowView* models_ = nullptr;
  QTabWidget* tabs_;
  CommonWeightsModel* duplicates_;
  StateStack* duplicate_states_ = nullptr;
  CombinationModel* changes_;
  RowView* changes_view_ = nullptr;
  StateStack* change_states_ = nullptr;
};

}  // namespace tare::ui
