// The choices for merging decoders or sharing weights, with the exact files that would be written.
#pragma once

#include <QWidget>
#include <array>

#include "ui/document/combiner.h"
#include "ui/panels/change_table.h"

class QComboBox;
class QFormLayout;
class QPushButton;
class QTabBar;
namespace tare::ui {

class PlannedFilesModel;

class CombinePanel : public QWidget {
  Q_OBJECT

 public:
  CombinePanel(Collection& collection, Combiner& combiner, QAction* save);

 signals:
  void target_requested();

 private:
  QLayout* make_form();
  QLayout* make_footer();
  void show_choices();
  void show_result();

  Collection& collection_;
  Combiner& combiner_;
  QTabBar* kinds_;
  QLabel* explanation_;
  QFormLayout* form_;
  std::array<QComboBox*, 2> decoders_;
  QComboBox* presets_;
  QLabel* target_;
  PlannedFilesModel* files_;
  QLabel* notes_;
  ChangeTable* totals_;
  ChangeTable::Line size_;
  ChangeTable::Line nodes_;
  QPushButton* save_;
};

}  // namespace tare::ui
