#include "core/io/write/data_names.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "core/io/file_kinds.h"

namespace tare {
namespace {

constexpr std::string_view interim_mark = ".tare-";

/// `name` without an ending of `mark` and a number, if it has one.
std::string_view without_number(std::string_view name, std::string_view mark) {
  const std::string_view rest = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool numbered = rest.size() < name.size() && rest.ends_with(mark);
  return numbered ? rest.substr(0, rest.size() - mark.size()) : name;
}

/// The NAME of NAME_<n><ending> or of its interim name.
std::optional<std::string_view> stem_of_part(std::string_view name, std::string_view ending) {
  name = without_number(name, interim_mark);
  if (!name.ends_with(ending)) return std::nullopt;
  name.remove_suffix(ending.size());
  const std::string_view stem = without_number(name, "_");
  return stem == name ? std::nullopt : std::optional(stem);
}

std::string part_ending(const std::filesystem::path& model) {
  return model.extension().string() + ".data";
}

std::string normal_location(const DataFile& data) {
  return std::filesystem::path(data.location).lexically_normal();
}

}  // namespace

std::string data_file_name(const std::filesystem::path& model) {
  return model.filename().string() + ".data";
}

std::string chunk_name(const std::filesystem::path& model, size_t chunk) {
  const std::string first = model.filename().string() + "_data";
  return chunk == 0 ? first : fmt::format("{}_{}", first, chunk);
}

std::optional<size_t> chunk_number(const Origin& origin, const DataFile& data) {
  // Each number up to the highest gets a file, so a vast one is not believed.
  const size_t most_chunks = std::max<size_t>(100, origin.data_files.size());
  constexpr std::string_view ending = "_data";
  const std::string location = normal_location(data);
  const std::string_view name = without_number(location, interim_mark);
  const std::string_view first = without_number(name, "_");
  if (!first.ends_with(ending)) return std::nullopt;
  const std::filesystem::path model = first.substr(0, first.size() - ending.size());
  if (!has_onnx_extension(model) && model != origin.path.filename()) return std::nullopt;
  size_t number = 0;
  if (first != name)
    std::from_chars(name.data() + first.size() + 1, name.data() + name.size(), number);
  if (number >= most_chunks || chunk_name(model, number) != name) return std::nullopt;
  return number;
}

size_t chunk_count(const Origin& origin) {
  size_t count = 0;
  for (const DataFile& data : origin.data_files) {
    if (const auto number = chunk_number(origin, data)) count = std::max(count, *number + 1);
  }
  if (count == 0 || origin.path.empty()) return count;
  std::error_code missing;
  while (std::filesystem::file_size(origin.path.parent_path() / chunk_name(origin.path, count),
                                    missing) == 0)
    ++count;
  return count;
}

std::string part_name(const std::filesystem::path& model, size_t part) {
  return fmt::format("{}_{}{}", model.stem().string(), part, part_ending(model));
}

std::string shared_data_name(size_t set, std::optional<size_t> part) {
  return fmt::format("shared{}{}.data", set > 1 ? fmt::format("-{}", set) : "",
                     part ? fmt::format("_{}", *part) : "");
}

std::string interim_name(std::string_view data_name, int attempt) {
  return fmt::format("{}{}{}", data_name, interim_mark, attempt);
}

bool is_own_data_name(const std::filesystem::path& model, std::string_view name) {
  const std::string_view final_name = without_number(name, interim_mark);
  const std::string file = model.filename();
  return final_name == file + ".data" || without_number(final_name, "_") == file + "_data" ||
         stem_of_part(name, part_ending(model)) == model.stem().string();
}

bool is_shared_data_name(std::string_view name) {
  constexpr std::string_view ending = ".data";
  name = without_number(name, interim_mark);
  if (!name.ends_with(ending)) return false;
  name.remove_suffix(ending.size());
  return without_number(without_number(name, "_"), "-") == "shared";
}

bool is_interim_name(std::string_view name) {
  return without_number(name, interim_mark) != name;
}

bool has_numbered_parts(const Origin& origin) {
  if (origin.data_files.empty()) return false;
  const std::string ending = part_ending(origin.path.empty() ? "model.onnx" : origin.path);
  const std::string first = normal_location(origin.data_files[0]);
  const std::optional<std::string_view> stem = stem_of_part(first, ending);
  // Alone, step_100.onnx.data is more likely the one data file of step_100.onnx.
  if (origin.data_files.size() == 1) return stem == origin.path.stem().string();
  return stem && std::ranges::all_of(origin.data_files, [&](const DataFile& data) {
           return stem_of_part(normal_location(data), ending) == stem;
         });
}

}  // namespace tare
