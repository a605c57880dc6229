#include "app/cli/console.h"

#include <cstdio>
#include <utility>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/os/terminal.h"
#include "core/base/text.h"
#include "core/io/model_folder.h"
#include "core/io/read/reader.h"

namespace tare::cli {
namespace {

using namespace std::chrono_literals;

std::string bar_text(const Progress::Status& status, size_t frame) {
  constexpr size_t width = 30;
  if (!status.fraction) return fmt::format("{} {}", "|/-\\"[frame % 4], status.stage);
  const auto filled = static_cast<size_t>(*status.fraction * width);
  return fmt::format("[{:<{}}] {:3.0f}%  {}", std::string(filled, '#'), width,
                     *status.fraction * 100, status.stage);
}

}  // namespace

void print_error(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

Console::Console() {
  if (standard_error_is_terminal()) {
    painter_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
  }
}

void Console::draw_until(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  // Short work shows no bar at all.
  for (size_t frame = 0;; ++frame) {
    if (stopped_.wait_for(lock, stop, frame == 0 ? 300ms : 100ms,
                          [&] { return stop.stop_requested(); }))
      break;
    Progress::Status status = progress_.status();
    if (!subject_.empty()) status.stage = subject_ + ": " + status.stage;
    std::fputs(("\r\x1b[K" + printable(bar_text(status, frame))).c_str(), stderr);
    bar_shown_ = true;
  }
  erase_bar();
}

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

Snapshot Console::open(const std::string& path) {
  Snapshot model = read_model(path, progress_);
  for (const std::string& warning : model->origin().warnings) warn(warning);
  return model;
}

std::vector<Snapshot> Console::open_all(const std::vector<std::string>& paths) {
  const std::vector<std::filesystem::path> files = expand_folders({paths.begin(), paths.end()});
  std::vector<Snapshot> models;
  models.reserve(files.size());
  for (const std::filesystem::path& file : files) models.push_back(open(file));
  return models;
}

void Console::set_subject(std::string subject) {
  const std::lock_guard lock(mutex_);
  subject_ = std::move(subject);
}

void Console::warn(std::string_view message) {
  const std::lock_guard lock(mutex_);
  erase_bar();
  print_error(fmt::format("tare: warning: {}\n", printable(message)));
}

void Console::print(std::string_view result) {
  print_if_possible(result);
  if (std::ferror(stdout) != 0) fail("cannot write to standard output");
}

void Console::print_if_possible(std::string_view result) {
  painter_ = {};
  std::fwrite(result.data(), 1, result.size(), stdout);
  std::fflush(stdout);
}

}  // namespace tare::cli
