#pragma once

#include <memory>
#include <utility>

namespace tare {

/// An immutable value that is cheap to copy, and costs no allocation while it is the default.
template <typename T>
class Shared {
 public:
  Shared() = default;
  Shared(T value) : value_(std::make_shared<const T>(std::move(value))) {}

  const T& operator*() const {
    static const T empty{};
    return value_ ? *value_ : empty;
  }
  const T* operator->() const { return &**this; }
  /// Whether a value was ever given.
  explicit operator bool() const { return value_ != nullptr; }

 private:
  std::shared_ptr<const T> value_;
};

}  // namespace tare
