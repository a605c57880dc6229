#include "ui/document/goal_figures.h"

namespace tare::ui {
namespace {

GoalFigures::Figures measure_goal(const commands::OptimizeRequest& request, const Preview* earlier,
                                  Progress& progress) {
  commands::OptimizeResult result = run(request, progress);
  const Snapshot& model = request.history.model();
  GoalFigures::Figures figures{
      .size = {{result.outcome.before.file_bytes, result.outcome.after.file_bytes}},
      .is_final = true};
  if (result.save.verification() != nullptr) figures.verification = *result.save.verification();
  if (result.save.status == commands::SaveResult::Status::failed) {
    figures.problem = QString::fromStdString(result.save.failure);
  } else if (result.save.failure.empty()) {
    figures.preview = arrange_preview(model, request.recipe, std::move(result.outcome), earlier);
  }
  return figures;
}

}  // namespace

bool GoalFigures::Subject::operator==(const Subject& other) const {
  return model == other.model && same_choices(base, other.base) && inputs == other.inputs &&
         target == other.target && storage.storage == other.storage.storage &&
         storage.data_file_bytes == other.storage.data_file_bytes;
}

GoalFigures::GoalFigures(Document& document, Optimizer& optimizer, RunInputs& inputs)
    : document_(document), optimizer_(optimizer), inputs_(inputs), job_(document.jobs()) {
  next_.setSingleShot(true);
  connect(&next_, &QTimer::timeout, this, &GoalFigures::start_next);
  connect(&document.jobs(), &Jobs::changed, this, [this] { next_.start(0); });
  // The optimizer also tells of every change of the model.
  connect(&optimizer, &Optimizer::changed, this, &GoalFigures::follow_optimizer);
  connect(&inputs, &RunInputs::choice_changed, this, &GoalFigures::follow_optimizer);
}

const Verification* GoalFigures::verdict_on_preview() const {
  const std::optional<Goal> chosen = commands::goal_of(optimizer_.recipe());
  if (!chosen || optimizer_.running()) return nullptr;
  const Figures& known = of(*chosen);
  const bool is_same_result = !optimizer_.quantizes() || known.preview == optimizer_.preview();
  return known.preview && known.verification && is_same_result ? &*known.verification : nullptr;
}

void GoalFigures::set_in_view(bool in_view) {
  in_view_ = in_view;
  next_.start(0);
}

void GoalFigures::set_paused(bool paused) {
  if (std::exchange(is_paused_, paused) == paused) return;
  if (paused) job_.drop();
  next_.start(0);
  emit changed();
}

void GoalFigures::resume() {
  is_stopped_ = is_cancelled_ = false;
  next_.start(0);
  emit changed();
}

void GoalFigures::follow_optimizer() {
  follow_subject();
  const std::optional<Goal> chosen = commands::goal_of(optimizer_.recipe());
  if (chosen == Goal::fit && optimizer_.recipe().budget.size != fit_size_) {
    fit_size_ = *optimizer_.recipe().budget.size;
    figures(Goal::fit) = {};
    job_.drop();
  }
  if (chosen && subject_.model) share_with_preview(*chosen);
  // A search takes minutes of every core.
  if (chosen == Goal::fit && optimizer_.running()) job_.drop();
  next_.start(0);
  emit changed();
}

void GoalFigures::follow_subject() {
  Subject now{document_.model(), commands::with_goal(optimizer_.recipe(), Goal::identical),
              inputs_.choice()};
  if (now.model) {
    now.target = optimizer_.target();
    now.storage = optimizer_.storage();
  }
  if (now == subject_) return;
  if (now.model != subject_.model) {
    is_stopped_ = document_.history().fidelity() == Fidelity::lossy;
    is_cancelled_ = false;
  }
  job_.drop();
  subject_ = std::move(now);
  figures_ = {};
  fit_size_ = {};
}

/// The chosen card and the preview are of one result, so each takes what the other knows better.
void GoalFigures::share_with_preview(Goal chosen) {
  if (optimizer_.scanning()) return;
  Figures& known = figures(chosen);
  const PreviewPtr& preview = optimizer_.preview();
  if (known.preview) {
    // Only a search makes it another result. Else the preview stays, and a verdict on it.
    if (preview != known.preview && (optimizer_.running() || optimizer_.quantizes()))
      optimizer_.take_preview(known.preview);
    return;
  }
  if (known.is_final || optimizer_.running() || !preview || preview->base != subject_.model ||
      !same_choices(preview->recipe, optimizer_.recipe()))
    return;
  const Outcome& outcome = preview->outcome;
  known.size = {outcome.before.file_bytes, outcome.after.file_bytes};
  known.is_estimate = chosen != Goal::fit && optimizer_.quantizes();
  known.problem = QString::fromStdString(outcome.excess);
  known.is_final = !outcome.excess.empty() || !preview->changes_anything();
}

void GoalFigures::start_next() {
  if (!in_view_ || is_paused_ || is_cancelled_ || job_.running() || optimizer_.running() ||
      !subject_.model || subject_.model->origin().data_missing || document_.jobs().activity())
    return;
  for (const Goal goal : commands::fixed_goals) {
    if (!of(goal).size && !of(goal).is_final) return price(goal);
  }
  if (is_stopped_) return;
  const std::optional<Goal> chosen = commands::goal_of(optimizer_.recipe());
  if (chosen && of(*chosen).size && !of(*chosen).is_final) return measure(*chosen);
  for (const Goal goal : commands::fixed_goals) {
    if (!of(goal).is_final) return measure(goal);
  }
}

void GoalFigures::price(Goal goal) {
  current_.reset();
  job_.set_title(tr("Pricing the outcomes"));
  job_.start([request = commands::PriceRequest{subject_.model, recipe_of(goal), subject_.target,
                                               subject_.storage}](
                 Progress& progress) { return run(request, progress); },
             [this, goal](const commands::PriceResult& price) {
               if (of(goal).size) return;
               figures(goal).size = price;
               figures(goal).is_estimate = goal > Goal::simplified;
               emit changed();
             },
             [this, goal](const JobFailure& failure) { fail(goal, failure); });
}

void GoalFigures::measure(Goal goal) {
  commands::OptimizeRequest request{document_.history(),
                                    recipe_of(goal),
                                    subject_.target,
                                    subject_.storage,
                                    {.dry_run = true, .verify = commands::Verify::always}};
  if (optimizer_.preview()) request.study = optimizer_.preview()->outcome.study;
  current_ = goal;
  job_.set_title(tr("Measuring “%1”").arg(goal_title(goal)));
  job_.start(
      [request, inputs = subject_.inputs, earlier = optimizer_.preview()](Progress& progress) {
        commands::OptimizeRequest complete = request;
        complete.save.verification.inputs = inputs.options(*request.history.model());
        return measure_goal(complete, earlier.get(), progress);
      },
      [this, goal](Figures measured) {
        figures(goal) = std::move(measured);
        follow_optimizer();
      },
      [this, goal](const JobFailure& failure) { fail(goal, failure); });
  emit changed();
}

void GoalFigures::fail(Goal goal, const JobFailure& failure) {
  if (failure.cancelled) {
    is_stopped_ = is_cancelled_ = true;
  } else {
    figures(goal).problem = failure.message;
    figures(goal).is_final = true;
  }
  emit changed();
}

QString goal_title(commands::Goal goal) {
  const std::array titles{GoalFigures::tr("Identical"), GoalFigures::tr("Simplified"),
                          GoalFigures::tr("Half"),      GoalFigures::tr("A quarter"),
                          GoalFigures::tr("Smallest"),  GoalFigures::tr("Fit in")};
  return titles.at(static_cast<size_t>(goal));
}

QString goal_summary(commands::Goal goal) {
  const std::array summaries{GoalFigures::tr("same outputs"),   GoalFigures::tr("fewer nodes"),
                             GoalFigures::tr("16 bits, lossy"), GoalFigures::tr("8 bits, lossy"),
                             GoalFigures::tr("4 bits, lossy"),  GoalFigures::tr("MB, lossy")};
  return summaries.at(static_cast<size_t>(goal));
}

}  // namespace tare::ui
