// Progress and cancellation, shared by the thread that works and the one that watches.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace tare {

class Progress {
 public:
  struct Status {
    std::string stage;
    std::optional<double> fraction;  ///< Empty when the stage's length is unknown.
  };

  /// Starts a stage of `total` units, or of unknown length. Throws Cancelled.
  void begin(std::string stage, uint64_t total = 0);
  /// Throws Cancelled.
  void advance(uint64_t units);
  /// Throws Cancelled.
  void check() const;
  /// The last moment to cancel, which work passes before it replaces a file. Throws Cancelled.
  void commit();

  /// Safe to call from a signal handler.
  void cancel() noexcept { cancelled_ = true; }
  bool cancelled() const noexcept { return cancelled_; }
  /// If this is false after cancel(), the work will replace no file, however long it takes to end.
  bool committed() const noexcept { return committed_; }
  Status status() const;

 private:
  mutable std::mutex mutex_;
  std::string stage_;
  uint64_t total_ = 0;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> committed_ = false;
};

}  // namespace tare
