// The list of what applying the recipe would do. It shows while the Optimizer's preview is shown.
#pragma once

#include <QWidget>
#include <map>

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

  /// While a tab shows the preview in its own way, and needs the room.
  void set_covered(bool covered);

 private:
  QLayout* make_heading();
  void follow_optimizer();
  void list(const PreviewPtr& preview);
  void unfold_passes();
  void remember_open(const QModelIndex& group, bool open);
  void show_footnote();

  Optimizer& optimizer_;
  ChangesModel* model_;
  RowView* view_;
  StateStack* states_;
  QLabel* summary_;
  QLabel* footnote_;
  /// The passes that the user has opened or folded.
  std::map<const Pass*, bool> chosen_open_;
  bool unfolding_ = false;
  bool covered_ = false;
};

}  // namespace tare::ui
