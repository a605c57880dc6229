#include "core/io/write/destination_rules.h"

#include <array>

#include "core/base/error.h"
#include "core/base/os/source_file.h"
#include "core/base/os/staging_folder.h"
#include "core/io/file_kinds.h"
#include "core/io/write/storage.h"

namespace tare {

namespace fs = std::filesystem;

void check_model_destination(const fs::path& target, const fs::path& source) {
  require_replaceable(target);
  std::error_code ignored;
  // Replacing a link loses nothing of what it points to.
  if (fs::is_regular_file(fs::symlink_status(target, ignored)) && !fs::is_empty(target, ignored) &&
      !holds_model(target)) {
    // If it cannot be read at all, that is the error to give.
    std::array<std::byte, 1> first{};
    SourceFile::open(target)->read(0, first);
    fail(
        "cannot save {}: that would overwrite a file that is not an ONNX model. Choose another "
        "name, or remove the file",
        target.string());
  }
  const std::string_view format = format_named_by(target);
  if (!format.empty() && !same_entry(source, target)) {
    fail("cannot save {}: {} stands for {}, and Tare writes ONNX. Choose a name that ends in .onnx",
         target.string(), target.extension().string(), format);
  }
}

void require_unread(const fs::path& written, std::span<const fs::path> read) {
  for (const fs::path& file : read) {
    if (std::error_code missing; fs::equivalent(written, file, missing))
      fail("cannot write {}: this command reads that file. Choose another name", written.string());
  }
}

void require_unread(const WritePlan& plan, std::span<const fs::path> read) {
  for (const ListedFile& file : list_files(plan))
    require_unread(plan.target.parent_path() / file.name, read);
}

void require_replaceable(const fs::path& entry) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(entry, ignored);
  if (!fs::exists(status) || fs::is_regular_file(status) || fs::is_symlink(status)) return;
  fail("cannot save {}: it is {}, not a file", entry.string(),
       fs::is_directory(status) ? "a folder" : "a pipe or a device");
}

}  // namespace tare
