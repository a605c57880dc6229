// File size, weight memory and node count, before and after.
#pragma once

#include <QWidget>

#include "core/pipeline/optimize.h"

class QGridLayout;
class QLabel;

namespace tare::ui {

class TotalsTable : public QWidget {
  Q_OBJECT

 public:
  TotalsTable();

  void show_totals(const Totals& before, const Totals& after);
  void clear();

 private:
  struct Line {
    QLabel* before = nullptr;
    QLabel* arrow = nullptr;
    QLabel* after = nullptr;
    QLabel* change = nullptr;

    void set(uint64_t from, uint64_t to, bool is_size) const;
  };

  static Line add_line(QGridLayout* grid, const QString& title, const QString& name);

  Line file_;
  Line weights_;
  Line nodes_;
  QLabel* caveat_;
};

}  // namespace tare::ui
