#include "core/base/progress.h"

#include <algorithm>

#include "core/base/error.h"

namespace tare {

void Progress::begin(std::string stage, uint64_t total) {
  check();
  const std::lock_guard lock(mutex_);
  stage_ = std::move(stage);
  total_ = total;
  done_ = 0;
}

void Progress::advance(uint64_t units) {
  done_.fetch_add(units, std::memory_order_relaxed);
  check();
}

void Progress::check() const {
  if (cancelled()) throw Cancelled();
}

void Progress::commit() {
  // Each thread sets its flag before it reads the other's, so they cannot both miss each other.
  committed_ = true;
  check();
}

Progress::Status Progress::status() const {
  const std::lock_guard lock(mutex_);
  if (total_ == 0) return {stage_, std::nullopt};
  return {stage_, std::min(1.0, static_cast<double>(done_) / static_cast<double>(total_))};
}

}  // namespace tare
