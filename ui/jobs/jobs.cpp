#include "ui/jobs/jobs.h"

#include <QTimer>
#include <algorithm>
#include <chrono>
#include <new>

#include "core/base/error.h"
#include "ui/jobs/pool_task.h"

namespace tare::ui {
namespace {

/// More than there are cores, so that short work never queues behind a long save.
constexpr int job_threads = 32;
/// Cancelled work has nearly always tidied up by then, but a busy disk can hold it for seconds.
constexpr std::chrono::milliseconds patience(100);

JobFailure cancellation() {
  return {Jobs::tr("Cancelled"), true};
}

}  // namespace

struct Jobs::Run {
  QString title;
  JobFailed failed;
  Progress progress;
  std::optional<SkippableStep> skippable;
  /// False once dropped or delivered. Only the UI thread looks at it.
  bool wanted = true;
  Delivery delivery;
  JobFailure failure;
  /// Hands the two above over to the UI thread.
  std::atomic<bool> ended = false;

  void execute(const Task& task) {
    try {
      progress.check();
      delivery = task(progress);
    } catch (const Cancelled&) {
      failure = cancellation();
    } catch (const std::bad_alloc&) {
      failure = {Jobs::tr("There is not enough memory.")};
    } catch (const std::exception& error) {
      failure = {QString::fromUtf8(error.what())};
    }
    ended = true;
  }
};

Jobs::Jobs(QObject* parent) : QObject(parent), pool_(this) {
  pool_.setMaxThreadCount(job_threads);
  connect(this, &Jobs::run_ended, this, &Jobs::finish_one, Qt::QueuedConnection);
}

Jobs::~Jobs() {
  for (const RunPtr& run : runs_) run->progress.cancel();
  pool_.waitForDone();
}

std::optional<Jobs::Activity> Jobs::activity() const {
  const RunPtr run = shown_run();
  if (!run) return std::nullopt;
  return Activity{run->title, run->progress.status(), run->skippable};
}

void Jobs::cancel_activity() {
  const RunPtr run = shown_run();
  if (!run) return;
  run->progress.cancel();
  if (run->progress.committed()) return;
  QTimer::singleShot(patience, Qt::PreciseTimer, this,
                     [this, slow = std::weak_ptr(run)] { abandon(slow.lock()); });
}

void Jobs::abandon(const RunPtr& run) {
  if (!run || !std::exchange(run->wanted, false)) return;
  if (run->failed) run->failed(cancellation());
  emit changed();
}

bool Jobs::can_skip() const {
  const RunPtr run = shown_run();
  return run && run->skippable && !*run->skippable->skipped;
}

void Jobs::skip() {
  if (!can_skip()) return;
  *shown_run()->skippable->skipped = true;
  emit changed();
}

Jobs::RunPtr Jobs::shown_run() const {
  const auto found = std::find_if(runs_.rbegin(), runs_.rend(), [](const RunPtr& run) {
    return run->wanted && !run->title.isEmpty();
  });
  return found == runs_.rend() ? nullptr : *found;
}

Jobs::RunPtr Jobs::launch(QString title, Task task, JobFailed failed) {
  auto run = std::make_shared<Run>();
  run->title = std::move(title);
  run->failed = std::move(failed);
  runs_.push_back(run);
  start_task(pool_, [this, run, task = std::move(task)] {
    run->execute(task);
    emit run_ended(QPrivateSignal());
  });
  return run;
}

void Jobs::finish_one() {
  // Each run signals once, after it has ended, so there is always one to find.
  const RunPtr run = *std::ranges::find_if(runs_, [](const RunPtr& r) { return r->ended.load(); });
  std::erase(runs_, run);
  if (std::exchange(run->wanted, false)) {
    if (run->delivery) {
      run->delivery();
    } else if (run->failed) {
      run->failed(run->failure);
    }
  }
  emit changed();
}

Job::Job(Jobs& jobs, QString title) : jobs_(jobs), title_(std::move(title)) {}

Job::~Job() {
  drop();
}

void Job::drop() {
  if (const Jobs::RunPtr run = run_.lock()) {
    run->wanted = false;
    run->progress.cancel();
  }
}

bool Job::running() const {
  const Jobs::RunPtr run = run_.lock();
  return run && run->wanted;
}

void Job::offer_skip(SkippableStep step) {
  if (const Jobs::RunPtr run = run_.lock()) run->skippable = std::move(step);
  emit jobs_.changed();
}

void Job::launch(Jobs::Task task, JobFailed failed) {
  drop();
  run_ = jobs_.launch(title_, std::move(task), std::move(failed));
  emit jobs_.changed();
}

}  // namespace tare::ui
