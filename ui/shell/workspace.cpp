#include "ui/shell/workspace.h"

#include <QApplication>
#include <QDockWidget>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>
#include <QUndoView>

#include "ui/common/actions.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/graph_session.h"
#include "ui/graph/layer_panel.h"
#include "ui/panels/compare/compare_page.h"
#include "ui/panels/duplicates_page.h"
#include "ui/panels/inspector/inspector.h"
#include "ui/panels/measure/inputs_panel.h"
#include "ui/panels/measure/measure_pane.h"
#include "ui/panels/optimize_panel.h"
#include "ui/panels/precision/precision_page.h"
#include "ui/panels/preview_pane.h"
#include "ui/panels/recipe_actions.h"
#include "ui/panels/size/headline_bar.h"
#include "ui/panels/size/size_page.h"
#include "ui/panels/target/target_page.h"
#include "ui/panels/weights/weights_page.h"

namespace tare::ui {
namespace {

/// Under a tab, a title would repeat it. There it has no text, and is a strip to drag the dock by.
class DockTitle : public QLabel {
 public:
  QSize sizeHint() const override { return text().isEmpty() ? QSize(0, 5) : QLabel::sizeHint(); }
  QSize minimumSizeHint() const override { return sizeHint(); }
};

QWidget* make_history(Document& document) {
  auto* view = new QUndoView(&document.undo_stack());
  view->setObjectName("history");
  view->setAccessibleName(Workspace::tr("History"));
  view->setEmptyLabel(Workspace::tr("As opened"));
  view->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return view;
}

QWidget* stack_vertically(QWidget* upper, QWidget* lower) {
  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(upper);
  splitter->addWidget(lower);
  splitter->setSizes({6200, 3800});
  return splitter;
}

/// The largest thing in a panel that takes keys, which is its list or its canvas if it has one.
QWidget* main_control(QWidget* panel) {
  QWidget* best = nullptr;
  const auto area = [](const QWidget* widget) { return widget->width() * widget->height(); };
  for (QWidget* widget : panel->findChildren<QWidget*>()) {
    const bool takes_keys = (widget->focusPolicy() & Qt::TabFocus) && !widget->focusProxy();
    if (!takes_keys || !widget->isVisible() || !widget->isEnabled()) continue;
    if (!best || area(widget) > area(best)) best = widget;
  }
  return best;
}

}  // namespace

Workspace::Workspace(Document& document, DuplicateScan& scan, Optimizer& optimizer,
                     VerifySession& verifier, GoalFigures& figures, QAction* preview,
                     QAction* apply)
    : verifier_(verifier),
      analysis_(new SizeAnalysis(document, scan, this)),
      costs_(new Costs(document, optimizer, *analysis_, this)),
      tabs_(new QTabWidget),
      graph_(new GraphPage(document)),
      duplicates_(new DuplicatesPage(document, scan, optimizer)),
      weights_(new WeightsPage(document, *analysis_)),
      compare_(new ComparePage(document, verifier.inputs())),
      inspector_(new Inspector(document, scan, *costs_, verifier.inputs())),
      preview_pane_(new PreviewPane(document, optimizer)),
      optimize_panel_(new OptimizePanel(document, optimizer, figures, *costs_, preview, apply)),
      layers_dock_(make_dock(new LayerPanel(*graph_), tr("Layers"), "layers_dock")),
      inputs_dock_(
          make_dock(new InputsPanel(document, verifier.inputs()), tr("Inputs"), "inputs_dock")),
      history_dock_(make_dock(make_history(document), tr("History"), "history_dock")),
      inspector_dock_(make_dock(inspector_, tr("Inspector"), "inspector_dock")),
      optimize_dock_(make_dock(optimize_panel_, tr("Optimize"), "optimize_dock")) {
  setWindowFlags(Qt::Widget);
  setContextMenuPolicy(Qt::NoContextMenu);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  tabs_->setObjectName("pages");
  tabs_->tabBar()->setAccessibleName(tr("Views of the model"));
  add_page(graph_, tr("&Graph"), tr("Show the model's graph"));
  add_size_page(new SizePage(document, *analysis_, *costs_, optimizer, *graph_));
  add_page(duplicates_, tr("&Duplicates"), tr("List the weights that are stored more than once"));
  add_page(weights_, tr("&Weights"), tr("List every weight"));
  add_page(compare_, tr("&Compare"), tr("Show how another model differs from this one"));
  add_precision_page(document, optimizer, verifier, figures);
  add_page(new TargetPage(document, optimizer), tr("T&arget"),
           tr("Choose where the model must run, and list what will not"));
  auto* measures = new MeasurePane(graph_->session(), optimizer, verifier);
  graph_->add_footer(measures);
  connect(measures, &MeasurePane::details_requested, this, &Workspace::verdict_requested);
  setCentralWidget(stack_vertically(tabs_, preview_pane_));
  reset_layout();
  read_weights_after_graph(scan);

  const auto show_graph = [this] { tabs_->setCurrentWidget(graph_); };
  connect(weights_, &WeightsPage::noticed, this, &Workspace::noticed);
  connect(&optimize_panel_->recipe_actions(), &RecipeActions::noticed, this, &Workspace::noticed);
  connect(optimize_panel_, &OptimizePanel::inputs_requested, this, &Workspace::show_inputs);
  connect(&document, &Document::selection_changed, this,
          [this, &document] { follow_selection(document); });
  // Whoever looks at a preview needs Apply next.
  connect(&optimizer, &Optimizer::changed, this, [this, &optimizer, was_shown = false]() mutable {
    if (!std::exchange(was_shown, optimizer.shown()) && was_shown) optimize_dock_->raise();
  });
  connect(graph_, &GraphPage::raise_requested, this, show_graph);
  connect(&document, &Document::reveal_requested, this, show_graph);
  connect(&document, &Document::model_changed, this, [show_graph](bool fresh) {
    if (fresh) show_graph();
  });
  connect(&scan, &DuplicateScan::changed, this, [this, &scan] { label_duplicates(scan); });
}

void Workspace::add_size_page(QWidget* page) {
  add_page(page, tr("&Size"), tr("Show where the bytes go, and what would save some"));
  auto* headline = new HeadlineBar(*analysis_, graph_->session());
  graph_->add_banner(headline);
  connect(headline, &HeadlineBar::details_requested, page_actions_.back(), &QAction::trigger);
  connect(headline, &HeadlineBar::outcomes_requested, this, &Workspace::show_outcomes);
}

void Workspace::add_precision_page(Document& document, Optimizer& optimizer,
                                   VerifySession& verifier, GoalFigures& figures) {
  auto* page = new PrecisionPage(document, optimizer, verifier, figures);
  add_page(page, tr("Pr&ecision"), tr("Show what lossy passes do to each weight"));
  connect(page, &PrecisionPage::raise_requested, page_actions_.back(), &QAction::trigger);
  connect(page, &PrecisionPage::budget_chosen, graph_,
          [this] { graph_->session().set_colouring(Colouring::bits); });
  // Each of these shows a lossy preview in its own way, and needs the room.
  const auto cover_preview = [this, page, &optimizer] {
    const bool lists_culprits = tabs_->currentWidget() == graph_ && optimizer.is_lossy() &&
                                graph_->session().appearance().colouring == Colouring::error;
    preview_pane_->set_covered(tabs_->currentWidget() == page || lists_culprits);
  };
  connect(tabs_, &QTabWidget::currentChanged, preview_pane_, cover_preview);
  connect(&graph_->session(), &GraphSession::colouring_changed, preview_pane_, cover_preview);
  connect(&optimizer, &Optimizer::changed, preview_pane_, cover_preview);
}

void Workspace::read_weights_after_graph(DuplicateScan& scan) {
  scan.defer_new_models();
  const GraphSession* session = &graph_->session();
  connect(session, &GraphSession::scene_changed, this,
          [this, session, &scan](const ScenePtr& previous) {
            if (previous || session->busy()) return;
            graph_->repaint();
            scan.proceed();
          });
}

QList<QDockWidget*> Workspace::docks() const {
  return {inspector_dock_, optimize_dock_, layers_dock_, inputs_dock_, history_dock_};
}

QList<QAction*> Workspace::dock_actions() const {
  QList<QAction*> actions;
  for (const QDockWidget* dock : docks()) actions << dock->toggleViewAction();
  return actions;
}

QList<QAction*> Workspace::recipe_actions() const {
  return optimize_panel_->recipe_actions().actions();
}

QList<QAction*> Workspace::export_actions() const {
  QList<QAction*> exports = graph_->export_actions();
  exports << weights_->export_action();
  return exports;
}

void Workspace::show_inspector() {
  inspector_dock_->show();
  inspector_dock_->raise();
}

void Workspace::show_outcomes() {
  optimize_dock_->show();
  optimize_dock_->raise();
  optimize_panel_->show_cards();
}

void Workspace::follow_selection(const Document& document) {
  // Someone who works in a panel, or through the preview's list, keeps the panel that they have.
  const QWidget* focus = QApplication::focusWidget();
  const auto has_focus = [focus](const QWidget* panel) { return panel->isAncestorOf(focus); };
  if (document.selection() != Selection() && !has_focus(preview_pane_) &&
      std::ranges::none_of(docks(), has_focus))
    inspector_dock_->raise();
}

void Workspace::show_inputs() {
  inputs_dock_->show();
  inputs_dock_->raise();
  activateWindow();
  inputs_dock_->widget()->setFocus();
}

void Workspace::show_errors() {
  GraphSession& session = graph_->session();
  tabs_->setCurrentWidget(graph_);
  session.set_colouring(Colouring::error);
  const std::vector<Culprit>& culprits = verifier_.culprits();
  const auto worst = std::ranges::find(culprits, false, &Culprit::is_spared);
  if (worst != culprits.end()) session.document().reveal(worst->cause.node);
}

void Workspace::focus_next_panel(bool forward) {
  QList<QWidget*> panels{tabs_, preview_pane_};
  for (QDockWidget* dock : docks()) panels << dock;
  if (!forward) std::ranges::reverse(panels);
  const auto current = std::ranges::find_if(panels, [](const QWidget* panel) {
    return panel->isAncestorOf(QApplication::focusWidget());
  });
  if (current != panels.end()) std::ranges::rotate(panels, current + 1);
  for (QWidget* panel : panels) {
    if (QWidget* control = main_control(panel)) {
      if (qobject_cast<QDockWidget*>(panel)) panel->raise();
      control->setFocus(Qt::TabFocusReason);
      return;
    }
  }
}

void Workspace::compare_with_file() {
  tabs_->setCurrentWidget(compare_);
  compare_->ask_for_model();
}

void Workspace::reset_layout() {
  stored_state_.clear();
  for (QDockWidget* dock : docks()) removeDockWidget(dock);
  for (QDockWidget* dock : docks()) {
    addDockWidget(Qt::RightDockWidgetArea, dock);
    if (dock != inspector_dock_) tabifyDockWidget(inspector_dock_, dock);
    dock->show();
  }
  inspector_dock_->raise();
  size_docks();
}

QByteArray Workspace::layout_state() const {
  return was_shown_ ? saveState() : stored_state_;
}

void Workspace::size_docks() {
  resizeDocks({inspector_dock_}, {42 * fontMetrics().horizontalAdvance('0')}, Qt::Horizontal);
}

void Workspace::follow_docks() {
  for (QDockWidget* dock : docks()) {
    const bool has_tab = !std::ranges::all_of(tabifiedDockWidgets(dock), &QWidget::isHidden);
    auto* heading = static_cast<QLabel*>(dock->titleBarWidget());
    heading->setText(has_tab ? QString() : dock->windowTitle());
  }
  for (QTabBar* bar : findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
    bar->setAccessibleName(tr("Panels"));
    bar->setElideMode(Qt::ElideNone);
  }
  optimize_panel_->follow_visibility();
}

void Workspace::restore_layout() {
  // A layout that was stored before there was an Inputs panel leaves it where it is, and has room
  // for it only on the left.
  addDockWidget(Qt::LeftDockWidgetArea, inputs_dock_);
  if (!restoreState(stored_state_)) reset_layout();
}

void Workspace::showEvent(QShowEvent* event) {
  // Docks take sizes only once there is room to share out.
  if (!std::exchange(was_shown_, true)) restore_layout();
  QMainWindow::showEvent(event);
}

void Workspace::add_page(QWidget* page, const QString& label, const QString& hint) {
  auto* action = new QAction(label, this);
  const int index = tabs_->addTab(page, action->iconText());
  action->setShortcut(QKeySequence(QString("Ctrl+%1").arg(index + 1)));
  action->setToolTip(action_tooltip(hint, *action));
  tabs_->setTabToolTip(index, action->toolTip());
  connect(action, &QAction::triggered, this, [this, page] { tabs_->setCurrentWidget(page); });
  page_actions_ << action;
}

QDockWidget* Workspace::make_dock(QWidget* content, const QString& title, const char* name) {
  auto* dock = new QDockWidget(title, this);
  dock->setObjectName(name);
  dock->toggleViewAction()->setToolTip(tr("Show or hide the %1 panel").arg(title));
  dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
  auto* heading = new DockTitle;
  heading->setText(title);
  heading->setObjectName("dock_title");
  heading->setToolTip(tr("Drag to move the %1 panel").arg(title));
  dock->setTitleBarWidget(heading);
  dock->setWidget(content);
  // Queued, since these come while the layout is still changing.
  connect(dock, &QDockWidget::visibilityChanged, this, &Workspace::follow_docks,
          Qt::QueuedConnection);
  connect(dock, &QDockWidget::dockLocationChanged, this, &Workspace::follow_docks,
          Qt::QueuedConnection);
  connect(dock->toggleViewAction(), &QAction::triggered, dock, &QWidget::raise);
  return dock;
}

void Workspace::label_duplicates(const DuplicateScan& scan) {
  const std::shared_ptr<const Copies>& copies = scan.result();
  // No bytes here, since the headline below gives what removing them saves.
  const size_t groups = copies ? copies->groups.size() : 0;
  tabs_->setTabText(tabs_->indexOf(duplicates_),
                    groups > 0 ? tr("Duplicates · %1").arg(count_text(groups)) : tr("Duplicates"));
}

}  // namespace tare::ui
