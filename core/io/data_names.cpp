#include "core/io/data_names.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/staging_folder.h"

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

std::string data_file_name(const Origin& origin, const std::filesystem::path& target) {
  const std::string model = target.filename();
  for (const DataFile& data : origin.data_files) {
    if (without_number(normal_location(data), interim_mark) == model + "_data" &&
        same_entry(origin.path, target)) {
      return model + "_data";
    }
  }
  return model + ".data";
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
  return final_name == file + ".data" || final_name == file + "_data" ||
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
