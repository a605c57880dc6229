#include "core/io/write/data_readers.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/os/staging_folder.h"
#include "core/io/file_kinds.h"
#include "core/io/read/reader.h"

namespace tare {

namespace fs = std::filesystem;

void DataReaders::add(const Origin& origin) {
  constexpr int most_links = 40;
  const std::string reader = origin.path.empty() ? "the source" : origin.path.filename().string();
  for (const DataFile& data : origin.data_files) {
    if (!data.file) continue;
    // Every link on the way is needed as much as the file at its end.
    fs::path entry = data.file->path();
    std::error_code at_end;
    for (int link = 0; link < most_links && !at_end; ++link) {
      if (same_entry(entry, folder_ / entry.filename()))
        readers_.try_emplace(entry.filename(), reader);
      entry = entry.parent_path() / fs::read_symlink(entry, at_end);
    }
  }
}

void DataReaders::add_neighbours() {
  std::error_code ignored;
  for (const fs::directory_entry& sibling : fs::directory_iterator(folder_, ignored)) {
    const auto is_sibling = [&](const fs::path& model) {
      return same_entry(sibling, model) || same_entry(fs::canonical(sibling, ignored), model);
    };
    if (!holds_model(sibling) || std::ranges::any_of(ignored_, is_sibling)) continue;
    try {
      add(read_model(sibling, progress_, {.allow_missing_data = true})->origin());
    } catch (const Error&) {
      progress_.check();  // What cannot be read is no model to protect.
    }
  }
  has_neighbours_ = true;
}

std::string DataReaders::reader_of(const std::string& name) {
  if (!has_neighbours_ && !readers_.contains(name)) add_neighbours();
  return added_reader_of(name);
}

std::string DataReaders::added_reader_of(const std::string& name) const {
  const auto found = readers_.find(name);
  return found == readers_.end() ? "" : found->second;
}

}  // namespace tare
