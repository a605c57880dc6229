// An open file descriptor that closes itself.
#pragma once

#include <filesystem>
#include <string_view>

namespace tare {

class Descriptor {
 public:
  /// Opens with open(2)'s flags, or throws "cannot `action` PATH: reason".
  Descriptor(const std::filesystem::path& path, int flags, std::string_view action);
  /// The same, with an error that speaks of `shown`.
  Descriptor(const std::filesystem::path& path, int flags, std::string_view action,
             const std::filesystem::path& shown);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

/// Throws "cannot `action` PATH: reason", with the reason that errno gives.
[[noreturn]] void fail_with_errno(std::string_view action, const std::filesystem::path& path);

}  // namespace tare
