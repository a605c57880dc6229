#include "core/measure/inputs/sources.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

#include "core/base/error.h"

namespace tare {
namespace {

namespace fs = std::filesystem;

std::optional<uint64_t> number_after(std::string_view prefix, std::string_view name) {
  if (!name.starts_with(prefix)) return std::nullopt;
  uint64_t number = 0;
  const char* end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + prefix.size(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error)) {
    if (!each->path().filename().string().starts_with('.')) entries.push_back(each->path());
  }
  if (error)
    throw Error(fmt::format("cannot read the folder {}: {}", folder.string(), error.message()),
                error.value());
  std::ranges::sort(entries);
  return entries;
}

void add_test_set(const fs::path& folder, std::vector<SampleFiles>& found) {
  std::vector<fs::path> files = visible_entries(folder);
  std::erase_if(files, [](const fs::path& file) { return !test_input_number(file); });
  if (!files.empty()) found.push_back({folder, std::move(files)});
}

}  // namespace

InputFormat input_format(const fs::path& file) {
  using enum InputFormat;
  // Images that cannot be decoded are here too: an error is better than a sample that goes missing.
  static const std::map<std::string_view, InputFormat> formats{
      {".npz", numpy},  {".npy", numpy},  {".pb", tensor},  {".png", image},  {".jpg", image},
      {".jpeg", image}, {".jfif", image}, {".bmp", image},  {".webp", image}, {".tif", image},
      {".tiff", image}, {".heic", image}, {".avif", image}, {".gif", image},  {".wav", sound},
      {".flac", sound}, {".ogg", sound},  {".opus", sound}, {".mp3", sound}};
  std::string extension = file.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return formats.contains(extension) ? formats.at(extension) : unknown;
}

std::optional<uint64_t> test_input_number(const fs::path& file) {
  if (input_format(file) != InputFormat::tensor) return std::nullopt;
  return number_after("input_", file.stem().string());
}

std::vector<SampleFiles> list_sample_files(const fs::path& path) {
  if (!is_folder(path)) return {{path, {path}}};
  std::vector<SampleFiles> found;
  add_test_set(path, found);
  std::multimap<uint64_t, fs::path> test_sets;
  for (const fs::path& entry : visible_entries(path)) {
    const InputFormat format = input_format(entry);
    if (is_folder(entry)) {
      if (const auto number = number_after("test_data_set_", entry.filename().string()))
        test_sets.emplace(*number, entry);
    } else if (format != InputFormat::unknown && format != InputFormat::tensor) {
      found.push_back({entry, {entry}});
    }
  }
  for (const auto& set : test_sets) add_test_set(set.second, found);
  return found;
}

InputSource parse_input_source(const std::string& text) {
  std::error_code ignored;
  const size_t equals = fs::exists(text, ignored) ? std::string::npos : text.find('=');
  if (equals == std::string::npos) return {.path = text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

bool InputOptions::is_given() const {
  return !sources.empty() ||
         std::ranges::any_of(arrays, [](const NamedArrays& sample) { return !sample.empty(); });
}

std::vector<fs::path> input_files(const InputOptions& options) {
  std::vector<fs::path> files;
  for (const InputSource& source : options.sources) {
    for (const SampleFiles& sample : list_sample_files(source.path))
      files.insert(files.end(), sample.files.begin(), sample.files.end());
  }
  return files;
}

}  // namespace tare
