// Figures before and after, one to a line: "File size  391.2 MB → 118.1 MB  −70%".
#pragma once

#include <QWidget>
#include <cstdint>
#include <optional>

class QGridLayout;
class QLabel;

namespace tare::ui {

class ChangeTable : public QWidget {
  Q_OBJECT

 public:
  struct Line {
    QLabel* title = nullptr;
    QLabel* before = nullptr;
    QLabel* arrow = nullptr;
    QLabel* after = nullptr;
    QLabel* change = nullptr;
    bool is_size = true;

    /// Shows a dash for what is not known, and "≥" before lower bounds.
    void set(std::optional<uint64_t> from, std::optional<uint64_t> to,
             bool are_lower_bounds = false) const;
    void set_compared(bool compared) const;
  };

  ChangeTable();

  /// The figures' labels are named NAME_before and NAME_after.
  Line add_line(const QString& title, const QString& name, bool is_size = true);
  /// Across all columns.
  void add_note(QWidget* note);

 private:
  QGridLayout* grid_;
};

}  // namespace tare::ui
