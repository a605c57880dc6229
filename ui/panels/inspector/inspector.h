// The Inspector dock: all about the selection, or about the model while nothing is selected.
#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/models/inspection/inspection.h"

class QLabel;
class QMenu;
class QTabWidget;
class QToolButton;

namespace tare::ui {

class Costs;
class OperatorDocs;
class PropertiesView;
class RangePane;
class RunInputs;
class WeightPane;

class Inspector : public QWidget {
  Q_OBJECT

 public:
  Inspector(Document& document, DuplicateScan& scan, Costs& costs, RunInputs& inputs);

  /// The menu behind the Edit button.
  void set_edit_menu(QMenu* menu);

 signals:
  /// For the document's selection.
  void edit_requested(const tare::ui::EditRequest& request);

 private:
  QLayout* make_heading();
  void show_selection();
  void show_docs();
  void show_weight();
  void show_range();
  void offer_tab(QWidget* page, bool offered);
  void add_preview_mark(Properties& properties) const;

  Document& document_;
  DuplicateScan& scan_;
  Costs& costs_;
  QLabel* kind_;
  QLabel* title_;
  QToolButton* edit_;
  QTabWidget* tabs_;
  PropertiesView* details_;
  OperatorDocs* docs_;
  WeightPane* statistics_;
  WeightPane* heat_map_;
  WeightPane* values_;
  RangePane* range_;
  Selection shown_;
  /// One change sends several signals, and a click on a link must not replace the list under it.
  QTimer soon_;
};

}  // namespace tare::ui
