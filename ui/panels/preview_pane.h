// The list of what applying the recipe would do. It shows while the Optimizer's preview is shown.
#pragma once

#include <QWidget>
#include <set>

#include "ui/document/optimizer.h"

class QLabel;

namespace tare::ui {

class ChangesModel;
class RowView;
class StateStack;

class PreviewPane : public QWidget {
  Q_OBJECT

 public:
  PreviewPane(Document& document, Optimizer& optimizer);

 private:
  QLayout* make_heading();
  void follow_optimizer();
  void list(const PreviewPtr& preview);
  void unfold_passes();

  Optimizer& optimizer_;
  ChangesModel* model_;
  RowView* view_;
  StateStack* states_;
  QLabel* summary_;
  std::set<const Pass*> folded_;
};

}  // namespace tare::ui
