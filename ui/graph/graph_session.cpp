#include "ui/graph/graph_session.h"

#include <QThreadPool>

#include "ui/common/text.h"
#include "ui/jobs/pool_task.h"

namespace tare::ui {
namespace {

/// Freeing a large scene takes long enough to drop frames.
void free_in_background(ScenePtr scene) {
  if (!scene) return;
  start_task(*QThreadPool::globalInstance(), [last = std::move(scene)]() mutable { last.reset(); });
}

Folding folding_for(const NestedGraphPtr& nested_graph, const Scene* previous,
                    const Folding& wanted) {
  if (!previous) return first_folding(*nested_graph);
  if (previous->shared_nested_graph() == nested_graph) return wanted;
  return carry_folding(previous->nested_graph(), wanted, *nested_graph);
}

}  // namespace

GraphSession::GraphSession(Document& document, Jobs& jobs, QObject* parent)
    : QObject(parent),
      document_(document),
      layout_job_(jobs, tr("Laying out the graph")),
      highlight_job_(jobs) {
  connect(&document, &Document::model_changed, this, &GraphSession::follow_model);
  connect(&document, &Document::selection_changed, this, &GraphSession::follow_selection);
  connect(&document, &Document::reveal_requested, this, &GraphSession::go_to_selection);
  connect(&document, &Document::marks_changed, this, &GraphSession::refresh_marks);
  connect(&document, &Document::figures_changed, this, &GraphSession::refresh_figures);
  connect(&document, &Document::types_changed, this, [this] {
    if (is_current()) appearance_.types = document_.types();
    emit appearance_changed();
  });
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, [this] {
    appearance_.colours = GraphColours(theme());
    emit appearance_changed();
  });
  rebuild();
}

void GraphSession::set_options(const SceneOptions& options) {
  if (std::exchange(options_, options) != options) rebuild();
}

void GraphSession::set_colouring(Colouring colouring) {
  if (std::exchange(appearance_.colouring, colouring) == colouring) return;
  emit colouring_changed();
  emit appearance_changed();
}

void GraphSession::set_highlight(std::optional<Flow> flow) {
  highlight_ = flow;
  refresh_selection();
}

void GraphSession::set_folding(Folding folding) {
  if (folding == folding_) return;
  folding_ = std::move(folding);
  rebuild();
}

void GraphSession::set_open(LayerId layer, bool open) {
  set_layer_open(scene_->nested_graph(), folding_, layer, open);
  rebuild();
}

void GraphSession::set_all_open(LayerId layer, bool open) {
  ui::set_all_open(scene_->nested_graph(), folding_, layer, open);
  rebuild();
}

void GraphSession::select(const Subject& subject) {
  selected_ = visited_ = subject;
  document_.select(selection_of(subject));
  // The document refuses what an edit has removed since the scene was made.
  if (document_.selection() != selection_of(selected_)) selected_ = {};
  refresh_selection();
  emit selection_changed();
}

void GraphSession::reveal(const Subject& subject) {
  emit leaving(visited_);
  select(subject);
  uncover(selected_, [this] { emit revealed(); });
}

void GraphSession::go_to_selection() {
  reveal(subject_of(document_.selection()));
}

void GraphSession::uncover(const Subject& subject, std::function<void()> then) {
  if (is_current() && !busy()) {
    const Spot spot = scene_->nested_graph().spot(subject);
    if (scene_->shown(spot) == spot) {
      then();
      return;
    }
  }
  uncovering_ = subject;
  when_uncovered_ = std::move(then);
  rebuild();
}

void GraphSession::follow_model(bool fresh) {
  if (fresh) {
    free_in_background(std::exchange(scene_, nullptr));
    appearance_ = {.colouring = appearance_.colouring};
    highlight_job_.drop();
    selected_ = visited_ = uncovering_ = {};
    when_uncovered_ = {};
    if (is_measured(appearance_.colouring)) set_colouring(Colouring::kind);
  }
  rebuild();
  if (fresh) emit scene_changed(nullptr);
}

void GraphSession::follow_selection() {
  if (document_.selection() == selection_of(selected_)) return;
  selected_ = subject_of(document_.selection());
  refresh_selection();
  emit selection_changed();
}

void GraphSession::retry() {
  if (!scene_) follow_model(true);
}

void GraphSession::cancel() {
  if (!busy()) return;
  layout_job_.drop();
  give_up({Jobs::tr("Cancelled"), true});
}

void GraphSession::rebuild() {
  failure_.clear();
  if (!document_.model()) {
    layout_job_.drop();
    return;
  }
  layout_job_.start(
      [model = document_.model(), before = scene_, wanted = folding_, options = options_,
       subject = uncovering_](Progress& progress) {
        const NestedGraphPtr nested_graph =
            before && before->nested_graph().snapshot() == model
                ? before->shared_nested_graph()
                : std::make_shared<const NestedGraph>(model, progress);
        Folding folding = folding_for(nested_graph, before.get(), wanted);
        open_down_to(*nested_graph, folding, nested_graph->spot(subject).layer);
        return std::make_shared<const Scene>(nested_graph, std::move(folding), options,
                                             before.get(), progress);
      },
      [this](ScenePtr scene) { adopt(std::move(scene)); },
      [this](const JobFailure& failure) {
        give_up(failure);
        if (failure.cancelled) emit cancelled();
      });
}

void GraphSession::adopt(ScenePtr scene) {
  ScenePtr previous = std::exchange(scene_, std::move(scene));
  folding_ = scene_->folding();
  appearance_.types = document_.types();
  if (!previous || previous->shared_nested_graph() != scene_->shared_nested_graph()) {
    appearance_.highlight = nullptr;
    refresh_marks();
    refresh_figures();
  }
  refresh_selection();
  emit scene_changed(previous);
  free_in_background(std::move(previous));
  uncovering_ = {};
  if (const auto then = std::exchange(when_uncovered_, {})) then();
}

void GraphSession::give_up(const JobFailure& failure) {
  uncovering_ = {};
  when_uncovered_ = {};
  if (is_current()) {
    folding_ = scene_->folding();
    return;
  }
  // A picture of another snapshot would mislead.
  scene_ = nullptr;
  appearance_ = {.colouring = appearance_.colouring};
  highlight_job_.drop();
  failure_ = tr("The graph was not drawn. %1").arg(sentence(failure.message));
  emit scene_changed(nullptr);
}

bool GraphSession::is_current() const {
  return scene_ && scene_->nested_graph().snapshot() == document_.model();
}

void GraphSession::refresh_marks() {
  appearance_.marks = document_.marks();
  appearance_.mark_counts.clear();
  if (is_current())
    appearance_.mark_counts = count_marks(scene_->nested_graph(), *appearance_.marks);
  emit appearance_changed();
}

void GraphSession::refresh_figures() {
  const auto summed = [this](const auto& figures) {
    return is_current() ? LayerFigures(scene_->nested_graph().layers(), figures) : LayerFigures();
  };
  appearance_.times = summed(document_.times());
  appearance_.errors = summed(document_.errors());
  appearance_.bits = summed(document_.bits());
  emit appearance_changed();
}

void GraphSession::refresh_selection() {
  if (!scene_) return;
  appearance_.select(*scene_, selected_);
  if (highlight_) {
    highlight_job_.start(
        [nested_graph = scene_->shared_nested_graph(), subject = selected_,
         flow = *highlight_](Progress&) { return find_highlight(*nested_graph, subject, flow); },
        [this](std::shared_ptr<const Highlight> highlight) {
          appearance_.highlight = std::move(highlight);
          emit appearance_changed();
        });
  } else {
    highlight_job_.drop();
    appearance_.highlight = nullptr;
  }
  emit appearance_changed();
}

}  // namespace tare::ui
