// A field for each option of the passes that the recipe runs. The core checks the values, so a
// wrong one shows as the preview's failure.
#pragma once

#include <QWidget>

#include "ui/document/optimizer.h"

namespace tare::ui {

class PassOptions : public QWidget {
  Q_OBJECT

 public:
  explicit PassOptions(Optimizer& optimizer);

 private:
  QWidget* make_field(const std::string& key, const PassOption& option);

  Optimizer& optimizer_;
};

}  // namespace tare::ui
