#include "ui/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <QToolTip>
#include <cmath>

#include "ui/common/icons.h"

namespace tare::ui {
namespace {

bool dark_in_use = false;

bool desktop_is_dark() {
  // A palette that sets no colour gives way to the desktop's.
  QApplication::setPalette(QPalette());
  const QPalette desktop = QApplication::palette();
  return desktop.color(QPalette::Window).lightness() <
         desktop.color(QPalette::WindowText).lightness();
}

QColor faint_text(const Theme& colours) {
  return blend(colours.muted, colours.surface, 0.4F);
}

QPalette palette_of(const Theme& colours) {
  QPalette palette(colours.surface, colours.window);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, colours.text);
    palette.setColor(QPalette::Disabled, role, faint_text(colours));
  }
  palette.setColor(QPalette::Base, colours.surface);
  palette.setColor(QPalette::AlternateBase, colours.canvas);
  palette.setColor(QPalette::ToolTipBase, colours.surface);
  palette.setColor(QPalette::PlaceholderText, colours.muted);
  palette.setColor(QPalette::Highlight, colours.selected);
  palette.setColor(QPalette::Link, colours.accent);
  palette.setColor(QPalette::LinkVisited, colours.accent);
  palette.setColor(QPalette::Mid, colours.border);
  return palette;
}

QString style_sheet_of(const Theme& colours) {
  load_resources();
  QFile file(":/theme.qss");
  file.open(QFile::ReadOnly);
  QString sheet = QString::fromUtf8(file.readAll());
  const std::pair<const char*, QColor> names[] = {
      {"@window", colours.window},
      {"@surface", colours.surface},
      {"@canvas", colours.canvas},
      {"@hover", colours.hover},
      {"@border", colours.border},
      {"@outline", blend(colours.border, colours.muted, 0.4F)},
      {"@text", colours.text},
      {"@muted", colours.muted},
      {"@faint", faint_text(colours)},
      {"@accent", colours.accent},
      {"@strong-accent", blend(colours.accent, colours.text, 0.2F)},
      {"@on-accent", colours.on_accent},
      {"@selected", colours.selected},
      {"@good", colours.good},
      {"@warning", colours.warning},
      {"@danger", colours.danger},
      {"@pale-good", blend(colours.surface, colours.good, 0.12F)},
      {"@pale-warning", blend(colours.surface, colours.warning, 0.12F)},
      {"@pale-danger", blend(colours.surface, colours.danger, 0.12F)},
  };
  for (const auto& [name, colour] : names) sheet.replace(name, colour.name());
  return sheet;
}

}  // namespace

const Theme& light_theme() {
  static const Theme light{.dark = false,
                           .window = 0xf1f3f6,
                           .surface = 0xffffff,
                           .canvas = 0xf8f9fb,
                           .hover = 0xe6e9ee,
                           .border = 0xd8dde4,
                           .text = 0x1d232b,
                           .muted = 0x626c7a,
                           .accent = 0x2563d0,
                           .on_accent = 0xffffff,
                           .selected = 0xd7e5fb,
                           .good = 0x147a45,
                           .warning = 0xa35f00,
                           .danger = 0xc62f35};
  return light;
}

const Theme& dark_theme() {
  static const Theme dark{.dark = true,
                          .window = 0x1a1d22,
                          .surface = 0x23272e,
                          .canvas = 0x1e2126,
                          .hover = 0x30353e,
                          .border = 0x383e48,
                          .text = 0xe3e7ed,
                          .muted = 0x9aa4b2,
                          .accent = 0x6ba4ff,
                          .on_accent = 0x0e1a2e,
                          .selected = 0x2c4267,
                          .good = 0x56cf8d,
                          .warning = 0xeeb24f,
                          .danger = 0xff7b7f};
  return dark;
}

const Theme& theme() {
  return dark_in_use ? dark_theme() : light_theme();
}

QColor blend(const QColor& from, const QColor& to, float amount) {
  return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), amount),
                          std::lerp(from.greenF(), to.greenF(), amount),
                          std::lerp(from.blueF(), to.blueF(), amount));
}

ThemeSwitch& ThemeSwitch::instance() {
  static ThemeSwitch theme_switch;
  return theme_switch;
}

void ThemeSwitch::choose(ThemeChoice choice) {
  choice_ = choice;
  if (qApp->styleSheet().isEmpty()) QApplication::setStyle("Fusion");
  dark_in_use = choice == ThemeChoice::system ? desktop_is_dark() : choice == ThemeChoice::dark;
  QApplication::setPalette(palette_of(theme()));
  QToolTip::setPalette(QApplication::palette());
  qApp->setStyleSheet(style_sheet_of(theme()));
  emit changed();
}

}  // namespace tare::ui
