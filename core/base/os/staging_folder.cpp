#include "core/base/os/staging_folder.h"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/os/folder_removal.h"
#include "core/base/os/output_file.h"
#include "core/base/os/source_file.h"

namespace tare {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view unique_part = "XXXXXX";

/// Holds file names, each ended by a slash, which none can contain.
constexpr std::string_view loose_ends_name = ".loose-ends";

std::vector<std::string> read_loose_ends(const fs::path& staging) {
  constexpr uint64_t most_bytes = uint64_t{64} << 20;
  std::string text;
  try {
    const SourceFilePtr file = SourceFile::open(staging / loose_ends_name);
    text.resize(std::min(file->size(), most_bytes));
    file->read(0, std::as_writable_bytes(std::span(text)));
  } catch (const Error&) {
    return {};  // It was killed before it touched anything.
  }
  std::vector<std::string> names;
  for (size_t start = 0, end = 0; (end = text.find('/', start)) != std::string::npos;
       start = end + 1)
    names.push_back(text.substr(start, end - start));
  return names;
}

/// A running save holds a lock on its folder, which ends with its process.
bool is_abandoned(const fs::path& staging) {
  const int folder = ::open(staging.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return false;
  const bool is_free = ::flock(folder, LOCK_EX | LOCK_NB) == 0;
  ::close(folder);
  return is_free;
}

void remove_abandoned(const fs::path& folder, const std::string& prefix,
                      const StagingFolder::LooseEnds& tidy) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || name.size() != prefix.size() + unique_part.size()) continue;
    if (!is_abandoned(entry)) continue;
    if (tidy) tidy(read_loose_ends(entry));
    fs::remove_all(entry, ignored);
  }
}

}  // namespace

StagingFolder::StagingFolder(const fs::path& target, const LooseEnds& tidy) {
  // Cut, so that the longest legal file name still leaves room for the rest.
  const std::string prefix = "." + target.filename().string().substr(0, 200) + ".tare-";
  const fs::path folder = folder_of(target);
  remove_abandoned(folder, prefix, tidy);

  std::string name = folder / (prefix + std::string(unique_part));
  if (::mkdtemp(name.data()) == nullptr) fail_with_errno("write in the folder", folder);
  path_ = fs::absolute(name);
  lock_ = std::make_unique<Descriptor>(path_, O_RDONLY | O_DIRECTORY, "open");
  ::flock(lock_->get(), LOCK_EX | LOCK_NB);
}

StagingFolder::~StagingFolder() {
  remove_folder(path_);
}

void StagingFolder::note_loose_ends(const std::vector<std::string>& names) const {
  if (names.empty()) return;
  std::string text;
  for (const std::string& name : names) text += name + '/';
  OutputFile(path_ / loose_ends_name, text.size(), path_.parent_path())
      .write(0, std::as_bytes(std::span(text)));
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

bool same_entry(const fs::path& left, const fs::path& right) {
  std::error_code missing;
  return left.filename() == right.filename() &&
         fs::equivalent(folder_of(left), folder_of(right), missing);
}

void make_folder(const fs::path& path, const fs::path& shown) {
  if (::mkdir(path.c_str(), 0777) != 0) fail_with_errno("write in the folder", shown);
}

void copy_permissions(const fs::path& from, const fs::path& to) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(from, ignored);
  if (fs::is_regular_file(status)) fs::permissions(to, status.permissions(), ignored);
}

void replace_file(const fs::path& from, const fs::path& to) {
  copy_permissions(to, from);
  if (::rename(from.c_str(), to.c_str()) != 0) fail_with_errno("replace", to);
  // Some file systems cannot sync a folder, and the rename has happened either way.
  const int folder = ::open(folder_of(to).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  ::fsync(folder);
  ::close(folder);
}

void link_or_copy(const fs::path& from, const fs::path& to) {
  if (::link(from.c_str(), to.c_str()) == 0) return;
  std::error_code error;
  if (!fs::copy_file(from, to, error)) fail("cannot copy {}: {}", from.string(), error.message());
  if (::fsync(Descriptor(to, O_RDONLY, "open").get()) != 0) fail_with_errno("write", to);
}

}  // namespace tare
