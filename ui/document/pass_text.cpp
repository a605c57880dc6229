#include "ui/document/pass_text.h"

#include <QCoreApplication>
#include <algorithm>

#include "core/base/text.h"

namespace tare::ui {
namespace {

QString marked_name(std::string_view name, bool lossy) {
  const QString text = QString::fromUtf8(name);
  return lossy ? QCoreApplication::translate("Passes", "%1 (lossy)").arg(text) : text;
}

}  // namespace

bool has_lossy_pass(const std::vector<const Pass*>& passes) {
  return std::ranges::count(passes, Fidelity::lossy, &Pass::fidelity) > 0;
}

QString pass_label(const Pass& pass) {
  return marked_name(pass.name, pass.fidelity == Fidelity::lossy);
}

QString preset_label(const Preset& preset) {
  return marked_name(preset.name, has_lossy_pass(preset.passes));
}

QString registry_text(std::string_view text) {
  return QCoreApplication::translate("Passes", std::string(text).c_str());
}

std::string option_value(const Recipe& recipe, const Pass& pass, std::string_view option) {
  const auto chosen = recipe.options.find(option_key(pass, option));
  if (chosen != recipe.options.end()) return chosen->second;
  const auto declared = std::ranges::find(pass.options, option, &PassOption::name);
  return declared == pass.options.end() ? "" : std::string(declared->default_value);
}

QStringList pass_notes(const Outcome& outcome) {
  QStringList lines;
  for (const PassReport& report : outcome.passes) {
    for (const std::string& note : report.notes)
      lines << pass_label(*report.pass) + ": " + QString::fromStdString(printable(note));
  }
  return lines;
}

}  // namespace tare::ui
