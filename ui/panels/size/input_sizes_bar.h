// A field for each dimension that the model leaves open. All estimates follow them.
#pragma once

#include <QScrollArea>

#include "ui/document/costs.h"

namespace tare::ui {

class InputSizesBar : public QScrollArea {
  Q_OBJECT

 public:
  explicit InputSizesBar(Costs& costs);

 private:
  void follow_costs();
  QWidget* make_field(const std::string& dimension, int64_t size);

  Costs& costs_;
  /// Whether the fields are those of the estimate that there is now.
  bool filled_ = false;
};

}  // namespace tare::ui
