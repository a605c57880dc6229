// All of the model's bytes as one bar, with a legend that also serves the treemap and the charts.
#pragma once

#include <QWidget>

#include "ui/treemap/kind_paint.h"

namespace tare::ui {

class LedgerBar : public QWidget {
  Q_OBJECT

 public:
  LedgerBar();

  void set_amounts(const BytesByKind& amounts);

  bool hasHeightForWidth() const override { return true; }
  int heightForWidth(int width) const override;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  struct Entry {
    KindAmount amount;
    QRect rect;
  };

  std::vector<Entry> legend(int width) const;

  BytesByKind amounts_{};
  uint64_t total_ = 0;
};

}  // namespace tare::ui
