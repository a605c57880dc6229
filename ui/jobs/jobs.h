// Background work with progress and cancel.
//
// A Job is a slot for one kind of work: starting it again, or destroying it, drops the run before,
// whose result then never arrives. Jobs is the pool that all slots of a window share.
#pragma once

#include <QObject>
#include <QString>
#include <QThreadPool>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/progress.h"

namespace tare::ui {

struct JobFailure {
  /// Plain text that names the cause.
  QString message;
  /// The user stopped it.
  bool cancelled = false;
};

using JobFailed = std::function<void(const JobFailure&)>;

/// A part of a job that the user may leave out, while the rest goes on.
struct SkippableStep {
  QString label;
  /// Set by the user and polled by the work.
  std::shared_ptr<std::atomic<bool>> skipped = std::make_shared<std::atomic<bool>>(false);
};

class Jobs : public QObject {
  Q_OBJECT

 public:
  struct Activity {
    QString title;
    Progress::Status status;
    std::optional<SkippableStep> skippable;
  };

  explicit Jobs(QObject* parent = nullptr);
  /// Cancels all work and waits for it.
  ~Jobs() override;

  /// Whether every result has been delivered or dropped.
  bool idle() const { return runs_.empty(); }
  /// The newest run that has a title.
  std::optional<Activity> activity() const;
  /// Asks that run to stop. One that is slow to do so is reported as cancelled and ends unseen,
  /// unless it has committed: the user must learn of a file that was written.
  void cancel_activity();
  /// Whether that run has a step that can still be left out.
  bool can_skip() const;
  void skip();

 signals:
  /// A run started or ended, or its step was offered or skipped.
  void changed();
  /// From the thread that did the work.
  void run_ended(QPrivateSignal);

 private:
  friend class Job;

  /// The part of a run that is left to do on the UI thread.
  using Delivery = std::function<void()>;
  using Task = std::function<Delivery(Progress&)>;
  struct Run;
  using RunPtr = std::shared_ptr<Run>;

  RunPtr launch(QString title, Task task, JobFailed failed);
  void finish_one();
  void abandon(const RunPtr& run);
  RunPtr shown_run() const;

  std::vector<RunPtr> runs_;
  QThreadPool pool_;
};

class Job {
 public:
  /// Work with a title shows in the status bar, where the user can cancel it.
  explicit Job(Jobs& jobs, QString title = {});
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Calls `work(Progress&)` on another thread, then `done(result)` or `failed` on this one.
  /// `work` may outlive the Job, so it must own all that it reads.
  template <typename Work, typename Done>
  void start(Work work, Done done, JobFailed failed = {}) {
    launch(
        [work = std::move(work), done = std::move(done)](Progress& progress) -> Jobs::Delivery {
          auto result = std::make_shared<decltype(work(progress))>(work(progress));
          return [done, result] { done(std::move(*result)); };
        },
        std::move(failed));
  }

  /// The same for an owner that keeps the result, or else the failure, and then calls `ended`.
  template <typename Work, typename Result>
  void start_into(Work work, Result& result, std::optional<JobFailure>& failure,
                  const std::function<void()>& ended) {
    start(
        std::move(work),
        [&result, ended](Result made) {
          result = std::move(made);
          ended();
        },
        [&result, &failure, ended](const JobFailure& cause) {
          result = {};
          failure = cause;
          ended();
        });
  }

  /// Cancels the current run. Neither of its callbacks will be called.
  void drop();
  /// False again from within the callbacks.
  bool running() const;
  void set_title(QString title) { title_ = std::move(title); }
  /// For the current run.
  void offer_skip(SkippableStep step);

 private:
  void launch(Jobs::Task task, JobFailed failed);

  Jobs& jobs_;
  QString title_;
  std::weak_ptr<Jobs::Run> run_;
};

}  // namespace tare::ui
