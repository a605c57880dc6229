// The graph view's commands. Each states its label, key and effect in one place, and has an
// object name. Choices of how to draw are kept from run to run.
#pragma once

#include <QAction>
#include <QList>
#include <functional>

#include "ui/graph/graph_canvas.h"

namespace tare::ui {

class GraphActions : public QObject {
  Q_OBJECT

 public:
  /// Keys work anywhere in the window while `page` shows.
  GraphActions(GraphSession& session, GraphCanvas& canvas, QWidget& page);

  /// Lists for menus and bars, with separators.
  const QList<QAction*>& view() const { return view_; }
  const QList<QAction*>& exports() const { return exports_; }
  const QList<QAction*>& travel() const { return travel_; }
  const QList<QAction*>& tools() const { return tools_; }
  QAction* find() const { return find_; }

 signals:
  /// An action that only makes sense with the graph in sight is about to run.
  void used();
  void find_requested();

 private:
  struct Look {
    const char* name;
    QString text;
    QString hint;
    QList<QKeySequence> keys;
    QString icon;
  };

  QAction* create(const Look& look);
  QAction* command(const Look& look, std::function<void()> run);
  QAction* setting(const Look& look, bool by_default, const std::function<void(bool)>& apply);
  QAction* separator();
  void add_moves();
  void add_folding();
  void add_highlights();
  void add_colourings();
  void add_settings();
  void add_exports();
  void update_enabled();

  GraphSession& session_;
  GraphCanvas& canvas_;
  QWidget& page_;
  QList<QAction*> need_scene_;
  QList<QAction*> view_;
  QList<QAction*> exports_;
  QList<QAction*> travel_;
  QList<QAction*> tools_;
  QAction* find_ = nullptr;
};

}  // namespace tare::ui
