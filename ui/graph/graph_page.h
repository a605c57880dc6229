// The graph view as the window uses it: the canvas with its breadcrumb, minimap and search.
//
// It follows the Document's snapshot, selection, types and preview marks. A selection made
// elsewhere is revealed by opening the layers around it. What is open, and where the view stands,
// survive edits.
#pragma once

#include <QList>
#include <QWidget>

class QAction;

namespace tare::ui {

class Document;
class GraphActions;
class GraphCanvas;
class GraphSession;
class SearchBar;

class GraphPage : public QWidget {
  Q_OBJECT

 public:
  explicit GraphPage(Document& document, QWidget* parent = nullptr);

  /// For the View menu, with separators. Each action keeps its own key and enabled state.
  QList<QAction*> view_actions() const;
  /// For the File menu.
  QList<QAction*> export_actions() const;
  /// For the Edit menu and the toolbar.
  QAction* find_action() const;

  /// Above all else, and below.
  void add_banner(QWidget* banner);
  void add_footer(QWidget* footer);

  GraphSession& session() const { return *session_; }
  GraphCanvas& canvas() const { return *canvas_; }

 signals:
  /// An action needs the page to be in front.
  void raise_requested();
  /// The pointer or the menu key asked for the menu of the Document's selection.
  void context_menu_requested(const QPoint& global_position);

 private:
  GraphSession* session_;
  GraphCanvas* canvas_;
  SearchBar* search_;
  GraphActions* actions_;
};

}  // namespace tare::ui
