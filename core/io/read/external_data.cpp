#include "core/io/read/external_data.h"

#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tare {
namespace {

namespace fs = std::filesystem;

const std::string* last_value(const std::vector<Entry>& entries, std::string_view key) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                  [&](const Entry& entry) { return entry.key == key; });
  return found == entries.rend() ? nullptr : &found->value;
}

uint64_t number_or_zero(const std::string& tensor, const std::vector<Entry>& entries,
                        std::string_view key) {
  const std::string* text = last_value(entries, key);
  if (text == nullptr || text->empty()) return 0;
  int64_t number = -1;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, number).ptr != end || number < 0) {
    fail("{} has the external {} \"{}\", which is not a number of bytes", tensor, key, *text);
  }
  return number;
}

bool is_under(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

ExternalData::ExternalData(Origin& origin, bool allow_missing)
    : origin_(origin), allow_missing_(allow_missing) {}

fs::path ExternalData::resolve(const std::string& location) const {
  const fs::path relative = fs::path(location).lexically_normal();
  if (relative.is_absolute() || *relative.begin() == ".." ||
      location.find('\0') != std::string::npos) {
    fail("the data file \"{}\" is outside the model's folder", location);
  }
  if (origin_.path.empty()) fail("the data file \"{}\" has no folder to be found in", location);

  std::error_code error;
  const fs::path folder = origin_.path.parent_path();
  fs::path real = fs::weakly_canonical(folder / location, error);
  if (error)
    throw Error(fmt::format("cannot open the data file \"{}\": {}", location, error.message()),
                error.value());
  // In a download cache, the model and its data are both links into one folder of blobs.
  if (!is_under(fs::canonical(folder), real) &&
      real.parent_path() != fs::canonical(origin_.path).parent_path()) {
    fail("the data file \"{}\" is a link that leads outside the model's folder", location);
  }
  return real;
}

void ExternalData::report(Slot& slot, std::string problem) {
  if (!allow_missing_) throw Error(problem);
  if (!slot.problem.empty()) return;
  origin_.data_missing = true;
  origin_.warnings.push_back("Weights are missing: " + problem + ".");
  slot.problem = std::move(problem);
}

ExternalData::Slot& ExternalData::slot(const std::string& location) {
  if (const auto known = by_location_.find(location); known != by_location_.end()) {
    return *known->second;
  }
  const fs::path real = resolve(location);
  const auto [place, is_new] = by_real_path_.try_emplace(real);
  Slot& found = place->second;
  by_location_[location] = &found;
  if (!is_new) return found;

  std::error_code ignored;
  if (origin_.file->is_at(real)) {
    found.file = origin_.file;
  } else if (fs::exists(real, ignored)) {
    found.file = SourceFile::open(origin_.path.parent_path() / location);
  } else {
    report(found, fmt::format("the data file \"{}\" is not beside the model", location));
  }
  origin_.data_files.push_back({location, found.file});
  return found;
}

PayloadPtr ExternalData::payload(const std::string& tensor, const std::vector<Entry>& entries,
                                 std::optional<uint64_t> size) {
  const std::string* location = last_value(entries, "location");
  if (location == nullptr || location->empty()) fail("{} is external but names no file", tensor);
  const uint64_t offset = number_or_zero(tensor, entries, "offset");
  uint64_t length = number_or_zero(tensor, entries, "length");
  if (size && length != 0 && length != *size) {
    fail("{} has {} in \"{}\", but its type and shape need {}", tensor, counted(length, "byte"),
         *location, format_count(*size));
  }
  length = size.value_or(length);

  Slot& found = slot(*location);
  if (!found.file) return absent_payload(length, found.problem);
  const uint64_t available = found.file->size();
  if (!size && length == 0 && offset <= available) length = available - offset;
  if (offset + length <= available) return file_payload({found.file, offset, length});

  std::string_view cause = "is truncated";
  std::string start(std::min<uint64_t>(available, 23), '\0');
  found.file->read(0, std::as_writable_bytes(std::span(start)));
  if (start == "version https://git-lfs") cause = "is a Git LFS pointer";
  report(found,
         fmt::format("the data file \"{}\" {}: it has {}, but {} ends at byte {}", *location, cause,
                     counted(available, "byte"), tensor, format_count(offset + length)));
  return absent_payload(length, found.problem);
}

}  // namespace tare
