#include "ui/jobs/pool_task.h"

#include <QThreadPool>
#include <atomic>
#include <utility>

namespace tare::ui {
namespace {

class PoolTask : public QRunnable {
 public:
  explicit PoolTask(std::function<void()> task) : task_(std::move(task)) {
    handed_over_.store(true, std::memory_order_release);
  }

  void run() override {
    if (handed_over_.load(std::memory_order_acquire)) task_();
  }

 private:
  std::function<void()> task_;
  std::atomic<bool> handed_over_;
};

}  // namespace

void start_task(QThreadPool& pool, std::function<void()> task) {
  pool.start(new PoolTask(std::move(task)));
}

}  // namespace tare::ui
