// The models that were opened or saved last, kept in the settings.
#pragma once

#include <QObject>
#include <QStringList>

namespace tare::ui {

class RecentFiles : public QObject {
  Q_OBJECT

 public:
  /// Newest first.
  static QStringList paths();
  void add(const QString& path);
  void clear();

 signals:
  void changed();
};

}  // namespace tare::ui
