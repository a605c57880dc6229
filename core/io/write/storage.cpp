#include "core/io/write/storage.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tare {
namespace {

struct SizeUnit {
  std::string_view name;
  uint64_t bytes;
};

/// Largest first.
constexpr std::array<SizeUnit, 9> size_units{{{"TiB", uint64_t{1} << 40},
                                              {"TB", 1'000'000'000'000},
                                              {"GiB", uint64_t{1} << 30},
                                              {"GB", 1'000'000'000},
                                              {"MiB", uint64_t{1} << 20},
                                              {"MB", 1'000'000},
                                              {"KiB", 1024},
                                              {"kB", 1000},
                                              {"B", 1}}};

constexpr std::array<std::string_view, 3> storage_names{"keep", "embedded", "external"};

std::string_view without_spaces_around(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// 0 for an unknown unit.
uint64_t unit_bytes(std::string_view name) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  for (const SizeUnit& unit : size_units) {
    if (std::ranges::equal(unit.name, name, {}, lower, lower)) return unit.bytes;
  }
  return name.empty() ? 1 : 0;
}

}  // namespace

uint64_t parse_size(std::string_view text) {
  // Up to here a double holds every whole number.
  constexpr double largest = 0x1p53;
  const std::string_view given = without_spaces_around(text);
  const char* start = given.data();
  const char* end = start + given.size();
  double number = 0;
  const char* rest = std::from_chars(start, end, number, std::chars_format::fixed).ptr;
  const uint64_t unit = unit_bytes(without_spaces_around({rest, end}));
  const double bytes = std::round(number * static_cast<double>(unit));
  if (std::isnan(bytes) || bytes < 1 || bytes > largest ||
      (unit == 1 && number != std::floor(number))) {
    fail<UsageError>("\"{}\" is not a size such as 500MB or 1.5GiB", text);
  }
  return static_cast<uint64_t>(bytes);
}

std::string size_text(uint64_t bytes) {
  const SizeUnit& unit = *std::ranges::find_if(
      size_units, [&](const SizeUnit& each) { return bytes % each.bytes == 0; });
  return fmt::format("{}{}", bytes / unit.bytes, unit.name);
}

std::string_view storage_name(StorageStyle style) {
  return storage_names.at(static_cast<size_t>(style));
}

StorageStyle parse_storage(std::string_view name) {
  const auto* found = std::ranges::find(storage_names, name);
  if (found == storage_names.end())
    fail<UsageError>("there is no storage \"{}\"; choose from keep, embedded, external", name);
  return static_cast<StorageStyle>(found - storage_names.begin());
}

void require_consistent(const WriteOptions& options) {
  if (options.storage == StorageStyle::embedded && options.data_file_bytes)
    fail<UsageError>("embedded storage has no data files, so they cannot be given a size");
}

std::string storage_problem(const WritePlan& plan, const WriteOptions& options) {
  if (plan.model_bytes <= options.max_model_bytes) return "";
  return fmt::format(
      "with its weights embedded the model would take {}, and protobuf's limit is 2 GiB ({}). "
      "Choose external storage",
      format_bytes(plan.model_bytes), format_bytes(options.max_model_bytes));
}

std::vector<ListedFile> list_files(std::span<const WritePlan> plans) {
  std::vector<ListedFile> files;
  files.reserve(plans.size() + plans.front().data_files.size());
  for (const WritePlan& plan : plans) files.push_back({plan.target.filename(), plan.model_bytes});
  for (const PlannedFile& data : plans.front().data_files) files.push_back({data.name, data.size});
  return files;
}

std::vector<ListedFile> list_files(const WritePlan& plan) {
  return list_files(std::span(&plan, 1));
}

}  // namespace tare
