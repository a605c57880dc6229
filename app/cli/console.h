// The terminal: results on standard output; warnings and a progress bar on standard error.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "core/base/os/signals.h"
#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare::cli {

/// Writes to standard error. If that fails there is nobody left to tell.
void print_error(const std::string& text);

/// While one exists, Ctrl+C and SIGTERM cancel its progress. There is one at a time.
class Console {
 public:
  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  Progress& progress() { return progress_; }
  /// Reads a model and shows its warnings.
  Snapshot open(const std::string& path);
  /// The same for several, where a folder stands for its models.
  std::vector<Snapshot> open_all(const std::vector<std::string>& paths);
  /// What the progress bar says before each stage, such as the file that is being made.
  void set_subject(std::string subject);
  void warn(std::string_view message);
  /// Ends the progress bar and prints the command's result. Throws if that cannot be written.
  void print(std::string_view result);
  /// The same for a command that is about to fail, whose own error matters more.
  void print_if_possible(std::string_view result);

  /// Says that files have changed. From then on the command cannot fail: an error is a warning.
  void note_saved() { has_saved_ = true; }
  bool has_saved() const { return has_saved_; }

 private:
  void draw_until(const std::stop_token& stop);
  void erase_bar();

  Progress progress_;
  StopSignals stop_signals_{progress_};
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::string subject_;
  bool bar_shown_ = false;
  bool has_saved_ = false;
  std::jthread painter_;
};

}  // namespace tare::cli
