#include "ui/graph/graph_actions.h"

#include <QActionGroup>
#include <QSettings>

#include "ui/common/actions.h"
#include "ui/common/icons.h"
#include "ui/graph/graph_export.h"
#include "ui/graph/minimap.h"

namespace tare::ui {
namespace {

constexpr double zoom_step = 1.25;

}  // namespace

GraphActions::GraphActions(GraphSession& session, GraphCanvas& canvas, QWidget& page)
    : QObject(&page), session_(session), canvas_(canvas), page_(page) {
  find_ = command({"find",
                   tr("&Find…"),
                   tr("Search nodes, values and weights"),
                   {QKeySequence::Find},
                   "search"},
                  [this] { emit find_requested(); });
  add_folding();
  add_moves();
  add_highlights();
  add_colourings();
  add_settings();
  add_exports();
  connect(&session, &GraphSession::scene_changed, this, &GraphActions::update_enabled);
  connect(&canvas.navigator(), &GraphNavigator::history_changed, this,
          &GraphActions::update_enabled);
  update_enabled();
}

QAction* GraphActions::create(const Look& look) {
  auto* action = new QAction(look.text, this);
  action->setObjectName(look.name);
  action->setShortcuts(look.keys);
  if (!look.icon.isEmpty()) action->setIcon(icon(look.icon));
  action->setToolTip(action_tooltip(look.hint, *action));
  page_.addAction(action);
  return action;
}

QAction* GraphActions::command(const Look& look, std::function<void()> run) {
  QAction* action = create(look);
  connect(action, &QAction::triggered, this, [this, run = std::move(run)] {
    emit used();
    run();
  });
  need_scene_ << action;
  return action;
}

QAction* GraphActions::setting(const Look& look, bool by_default,
                               const std::function<void(bool)>& apply) {
  QAction* action = create(look);
  const QString key = QString("graph/") + look.name;
  action->setCheckable(true);
  action->setChecked(QSettings().value(key, by_default).toBool());
  apply(action->isChecked());
  connect(action, &QAction::toggled, this, [key, apply](bool on) {
    QSettings().setValue(key, on);
    apply(on);
  });
  return action;
}

QAction* GraphActions::separator() {
  auto* action = new QAction(this);
  action->setSeparator(true);
  return action;
}

void GraphActions::add_folding() {
  tools_ << command({"expand_all",
                     tr("&Expand All"),
                     tr("Open every layer, and then every badge"),
                     {tr("Ctrl+]")},
                     "expand"},
                    [this] { session_.set_all_open(root_layer, true); })
         << command({"collapse_all",
                     tr("&Collapse All"),
                     tr("Fold every layer"),
                     {tr("Ctrl+[")},
                     "collapse"},
                    [this] { session_.set_all_open(root_layer, false); })
         << separator();
}

void GraphActions::add_moves() {
  GraphNavigator* navigator = &canvas_.navigator();
  tools_ << command({"zoom_in",
                     tr("Zoom &In"),
                     tr("Show the graph larger"),
                     {tr("Ctrl++"), tr("Ctrl+=")},
                     "zoom-in"},
                    [navigator] { navigator->zoom(zoom_step); })
         << command({"zoom_out",
                     tr("Zoom &Out"),
                     tr("Show the graph smaller"),
                     {tr("Ctrl+-")},
                     "zoom-out"},
                    [navigator] { navigator->zoom(1 / zoom_step); })
         << command({"fit", tr("&Fit to View"), tr("Show the whole graph"), {tr("Ctrl+0")}, "fit"},
                    [navigator] { navigator->fit(); });
  travel_ << command(
                 {"back", tr("&Back"), tr("Go back to where you were"), {tr("Alt+Left")}, "back"},
                 [navigator] { navigator->go_back(); })
          << command(
                 {"forward", tr("Fo&rward"), tr("Go forward again"), {tr("Alt+Right")}, "forward"},
                 [navigator] { navigator->go_forward(); });
  view_ << tools_
        << command({"actual_size",
                    tr("Actual Si&ze"),
                    tr("Show the graph at 100%"),
                    {tr("Shift+Backspace")}},
                   [navigator] { navigator->zoom(1 / navigator->camera().zoom); })
        << travel_ << separator();
}

void GraphActions::add_highlights() {
  QAction* up = create({"highlight_upstream",
                        tr("Highlight What Fee&ds the Selection"),
                        tr("Dim all that the selection does not depend on"),
                        {tr("Ctrl+Shift+Up")},
                        "upstream"});
  QAction* down = create({"highlight_downstream",
                          tr("Highlight What the &Selection Feeds"),
                          tr("Dim all that does not depend on the selection"),
                          {tr("Ctrl+Shift+Down")},
                          "downstream"});
  auto* group = new QActionGroup(this);
  group->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  for (QAction* action : {up, down}) group->addAction(action)->setCheckable(true);
  connect(group, &QActionGroup::triggered, this, [this, up](QAction* action) {
    const Flow flow = action == up ? Flow::upstream : Flow::downstream;
    session_.set_highlight(action->isChecked() ? std::optional(flow) : std::nullopt);
  });
  need_scene_ << up << down;
  view_ << up << down << separator();
  tools_ = QList{up, down, separator()} + tools_;
}

void GraphActions::add_colourings() {
  // Only this one is remembered, since the others run the model.
  static constexpr auto by_size_key = "graph/colour_by_weight";
  auto* group = new QActionGroup(this);
  group->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  const auto add = [&](Colouring colouring, const Look& look) {
    QAction* action = group->addAction(create(look));
    action->setCheckable(true);
    connect(action, &QAction::triggered, this, [this, colouring](bool on) {
      if (on) emit used();
      session_.set_colouring(on ? colouring : Colouring::kind);
    });
    connect(&session_, &GraphSession::colouring_changed, action, [this, action, colouring] {
      action->setChecked(session_.appearance().colouring == colouring);
    });
    if (is_measured(colouring)) need_scene_ << action;
    view_ << action;
  };
  add(Colouring::size, {"colour_by_weight",
                        tr("Colour b&y Weight Bytes"),
                        tr("Colour nodes by the size of their weights"),
                        {tr("Ctrl+B")}});
  add(Colouring::time, {"colour_by_time",
                        tr("Colour by &Time"),
                        tr("Run the model, and colour nodes by the time that they take"),
                        {tr("Ctrl+T")}});
  add(Colouring::error, {"colour_by_error",
                         tr("Co&lour by Error"),
                         tr("Verify, and colour nodes by the error that arises in them"),
                         {tr("Ctrl+E")}});
  add(Colouring::bits,
      {"colour_by_bits", tr("Colour by Bits in the &Preview"),
       tr("Colour nodes by the bits that a size or an error has given their weights")});
  view_ << separator();
  if (QSettings().value(by_size_key).toBool()) session_.set_colouring(Colouring::size);
  connect(&session_, &GraphSession::colouring_changed, this, [this] {
    QSettings().setValue(by_size_key, session_.appearance().colouring == Colouring::size);
  });
}

void GraphActions::add_settings() {
  const auto option = [this](auto change) {
    return [this, change](bool on) {
      SceneOptions options = session_.options();
      change(options, on);
      session_.set_options(options);
    };
  };
  view_ << setting({"show_weights",
                    tr("Show &Weights"),
                    tr("List weights inside the nodes that read them"),
                    {tr("Ctrl+I")}},
                   true, option([](SceneOptions& options, bool on) { options.weights = on; }))
        << setting({"show_attributes",
                    tr("Show &Attributes"),
                    tr("List attributes inside their nodes"),
                    {tr("Ctrl+D")}},
                   false, option([](SceneOptions& options, bool on) { options.attributes = on; }))
        << setting({"show_names",
                    tr("Show &Names"),
                    tr("Label nodes with their names"),
                    {tr("Ctrl+U")}},
                   false, option([](SceneOptions& options, bool on) { options.names = on; }))
        << setting({"horizontal",
                    tr("&Horizontal"),
                    tr("Lay the graph out from left to right"),
                    {tr("Ctrl+K")}},
                   false, option([](SceneOptions& options, bool on) {
                     options.direction = on ? layout::Direction::right : layout::Direction::down;
                   }))
        << setting({"minimap", tr("&Minimap"), tr("Show a small map of the whole graph")}, true,
                   [this](bool on) { canvas_.minimap().set_wanted(on); })
        << setting({"wheel_zooms",
                    tr("Mo&use Wheel Zooms"),
                    tr("Zoom with the wheel instead of scrolling"),
                    {tr("Ctrl+M")}},
                   false, [this](bool on) { canvas_.set_wheel_zooms(on); });
}

void GraphActions::add_exports() {
  auto* exporter = new GraphExport(session_, canvas_);
  exports_ << command({"export_graph",
                       tr("&Export Graph…"),
                       tr("Write the whole graph as a picture"),
                       {tr("Ctrl+Shift+E")},
                       "export"},
                      [exporter] { exporter->ask_and_write(GraphExport::Part::whole_graph); })
           << command(
                  {"export_view", tr("Export &View…"), tr("Write what is in view as a picture")},
                  [exporter] { exporter->ask_and_write(GraphExport::Part::view); });
}

void GraphActions::update_enabled() {
  for (QAction* action : need_scene_) action->setEnabled(session_.scene() != nullptr);
  travel_[0]->setEnabled(canvas_.navigator().can_go_back());
  travel_[1]->setEnabled(canvas_.navigator().can_go_forward());
}

}  // namespace tare::ui
