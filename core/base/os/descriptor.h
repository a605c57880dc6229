// An open file descriptor that closes itself.
#pragma once

#include <filesystem>
#include <string_view>

#include "core/base/error.h"

namespace tare {

/// A system call failed for lack of disk space, memory, descriptors or processes.
class OutOfResources : public Error {
 public:
  using Error::Error;
};

class Descriptor {
 public:
  /// Opens with open(2)'s flags, or throws "cannot `action` PATH: reason".
  Descriptor(const std::filesystem::path& path, int flags, std::string_view action);
  /// The same, with an error that speaks of `shown`.
  Descriptor(const std::filesystem::path& path, int flags, std::string_view action,
             const std::filesystem::path& shown);
  /// Takes over what a system call returned, which may be -1.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

/// Throws "cannot `action` PATH: reason", with the reason that errno gives, as an Error or as
/// OutOfResources.
[[noreturn]] void fail_with_errno(std::string_view action, const std::filesystem::path& path);

}  // namespace tare
