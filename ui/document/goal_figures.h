// What each goal would give for the open model: first every size, and then each error and speed.
// One job runs at a time, and only while the cards are in view and nothing else is at work, since
// that would distort the times.
#pragma once

#include <QTimer>
#include <array>

#include "ui/document/optimizer.h"

namespace tare::ui {

class GoalFigures : public QObject {
  Q_OBJECT

 public:
  using Goal = commands::Goal;

  struct Figures {
    std::optional<commands::PriceResult> size;
    /// The size may yet change a little, as measuring chooses each weight's form.
    bool is_estimate = false;
    /// Of the same result as `size`. Nothing for one that changes nothing.
    std::optional<Verification> verification;
    /// Why there is no result, as a clause.
    QString problem;
    /// Nothing is left to measure.
    bool is_final = false;
    /// The measured result, if it may be saved.
    PreviewPtr preview;
  };

  GoalFigures(Document& document, Optimizer& optimizer, RunInputs& inputs);

  /// Those of `fit` are for the size that was last chosen.
  const Figures& of(Goal goal) const { return figures_[static_cast<size_t>(goal)]; }
  /// That of the chosen goal, if the preview is the result that was measured; or null.
  const Verification* verdict_on_preview() const;
  bool is_measuring(Goal goal) const { return job_.running() && current_ == goal; }

  void set_in_view(bool in_view);
  /// For work that needs the processor more. What was being measured starts again after it.
  void set_paused(bool paused);
  /// After a cancel, and for a model that is lossy already, nothing is measured until resume().
  bool is_stopped() const { return is_stopped_; }
  void resume();

 signals:
  void changed();

 private:
  /// All that the figures depend on, but for the passes and the budget.
  struct Subject {
    Snapshot model;
    Recipe base;
    InputChoice inputs;
    std::filesystem::path target;
    WriteOptions storage;

    bool operator==(const Subject& other) const;
  };

  Figures& figures(Goal goal) { return figures_[static_cast<size_t>(goal)]; }
  Recipe recipe_of(Goal goal) const { return commands::with_goal(subject_.base, goal, fit_size_); }
  void follow_optimizer();
  void follow_subject();
  void share_with_preview(Goal chosen);
  void start_next();
  void price(Goal goal);
  void measure(Goal goal);
  void fail(Goal goal, const JobFailure& failure);

  Document& document_;
  Optimizer& optimizer_;
  RunInputs& inputs_;
  Job job_;
  QTimer next_;
  Subject subject_;
  SizeLimit fit_size_;
  std::array<Figures, commands::fixed_goals.size() + 1> figures_;
  /// The goal that the job is measuring. Nothing while it only prices one.
  std::optional<Goal> current_;
  bool in_view_ = false;
  bool is_paused_ = false;
  bool is_stopped_ = false;
  /// Even pricing, which a lossy model still gets.
  bool is_cancelled_ = false;
};

/// "A quarter".
QString goal_title(commands::Goal goal);
/// "8 bits, lossy".
QString goal_summary(commands::Goal goal);

}  // namespace tare::ui
