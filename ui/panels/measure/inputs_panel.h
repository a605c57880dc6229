// The Inputs dock: what every run of the model is fed, and whether that fits.
#pragma once

#include <QScrollArea>
#include <QTimer>

#include "ui/document/run_inputs.h"

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace tare::ui {

class InputsPanel : public QScrollArea {
  Q_OBJECT

 public:
  InputsPanel(Document& document, RunInputs& inputs);

 private:
  QLayout* make_source_row();
  void show_choice();
  void store_choice();
  void show_summary();

  Document& document_;
  RunInputs& inputs_;
  QFormLayout* form_;
  QLineEdit* source_;
  QLineEdit* sizes_;
  QComboBox* images_;
  QLabel* summary_;
  /// What is wrong with the sizes as they are typed.
  QString complaint_;
  /// Half a path is not worth reading, so the choice follows once typing pauses.
  QTimer pause_;
};

}  // namespace tare::ui
