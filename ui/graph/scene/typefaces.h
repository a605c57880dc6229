// The graph's fonts, and text widths that any thread can compute quickly. Widths scale evenly, so
// text that fits its card does so at every zoom and in every exported format.
#pragma once

#include <QFont>
#include <QString>
#include <array>
#include <cstdint>

namespace tare::ui {

enum class Face : uint8_t { title, strong, detail, label };

inline constexpr size_t face_count = 4;

class Typefaces {
 public:
  /// Follows the application's font as it is at the first call.
  static const Typefaces& instance();

  /// A new font, since threads cannot share one.
  QFont font(Face face) const;
  double width(Face face, QStringView text) const;
  /// How far below the middle of a line its baseline lies.
  double baseline_drop(Face face) const { return drops_[static_cast<size_t>(face)]; }
  /// Cuts out the middle, if needed.
  QString elided(Face face, const QString& text, double room) const;

 private:
  Typefaces();

  QString family_;
  /// Of Latin-1, and then of a few marks beyond it.
  std::array<std::array<float, 260>, face_count> advances_{};
  std::array<double, face_count> drops_{};
};

}  // namespace tare::ui
