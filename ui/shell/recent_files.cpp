#include "ui/shell/recent_files.h"

#include <QSettings>

namespace tare::ui {
namespace {

constexpr auto recent_files_key = "recent_files";
constexpr qsizetype most_recent_files = 8;

}  // namespace

QStringList RecentFiles::paths() {
  return QSettings().value(recent_files_key).toStringList();
}

void RecentFiles::add(const QString& path) {
  QStringList recent = paths();
  recent.removeAll(path);
  recent.prepend(path);
  QSettings().setValue(recent_files_key, recent.mid(0, most_recent_files));
  emit changed();
}

void RecentFiles::clear() {
  QSettings().remove(recent_files_key);
  emit changed();
}

}  // namespace tare::ui
