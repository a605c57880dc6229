// The light and the dark look. Widgets that paint themselves take their colours from theme(), and
// are repainted when it changes.
#pragma once

#include <QColor>
#include <QObject>

namespace tare::ui {

struct Theme {
  bool dark = false;
  QColor window;   ///< Bars and the space between panels.
  QColor surface;  ///< Panels, lists and fields.
  QColor canvas;   ///< Behind the graph.
  QColor hover;
  QColor border;
  QColor text;
  QColor muted;  ///< Secondary text.
  QColor accent;
  QColor on_accent;
  QColor selected;  ///< Behind a selected row.
  QColor good;      ///< A saving, or something added.
  QColor warning;   ///< Something changed, or worth a look.
  QColor danger;    ///< An error, or something removed.
};

const Theme& light_theme();
const Theme& dark_theme();
/// The one in use.
const Theme& theme();

/// `from` moved by `amount`, between 0 and 1, towards `to`.
QColor blend(const QColor& from, const QColor& to, float amount);

enum class ThemeChoice : uint8_t { system, light, dark };

class ThemeSwitch : public QObject {
  Q_OBJECT

 public:
  static ThemeSwitch& instance();

  /// Styles the whole application. Choosing `system` again looks at the desktop again.
  void choose(ThemeChoice choice);
  ThemeChoice choice() const { return choice_; }

 signals:
  /// For those that keep colours or pictures.
  void changed();

 private:
  ThemeChoice choice_ = ThemeChoice::system;
};

}  // namespace tare::ui
