// An operator's documentation, as libonnx has it for the model's opset.
#pragma once

#include <QTextBrowser>

#include "core/onnx/schemas.h"

namespace tare::ui {

class OperatorDocs : public QTextBrowser {
  Q_OBJECT

 public:
  OperatorDocs();

  void show_schema(const OperatorSchema& schema);

 private:
  const OperatorSchema* shown_ = nullptr;
};

}  // namespace tare::ui
