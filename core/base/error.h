// Failures that a user can act on. The message names the cause and is shown as it is.
#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace tare {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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
