// Failures that a user can act on. The message names the cause and is shown as it is.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace tare {

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int number = 0)
      : std::runtime_error(message), number_(number) {}

  /// The errno of the system call that failed, or 0.
  int number() const { return number_; }

 private:
  int number_;
};

/// The request itself is wrong, such as an unknown pass or option.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Thrown by work that noticed Progress::cancel().
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

template <typename Kind = Error, typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Kind(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tare
