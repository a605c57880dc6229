#include "core/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace tare {

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  // Each thread holds buffers, and a disk is saturated long before this many.
  constexpr size_t most_threads = 8;
  static const size_t cores = std::thread::hardware_concurrency();

  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto drain = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < std::min({count, cores, most_threads}))
        helpers.emplace_back(drain);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do it too
    }
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tare
