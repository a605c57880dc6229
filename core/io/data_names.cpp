#include "core/io/data_names.h"

#include <fmt/format.h>

#include "core/base/staging_folder.h"

namespace tare {
namespace {

constexpr std::string_view interim_mark = ".tare-";

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view without_interim_mark(std::string_view name) {
  const size_t mark = name.rfind(interim_mark);
  const bool marked =
      mark != std::string_view::npos && is_number(name.substr(mark + interim_mark.size()));
  return marked ? name.substr(0, mark) : name;
}

}  // namespace

std::string data_file_name(const Origin& origin, const std::filesystem::path& target) {
  const std::string model = target.filename();
  for (const DataFile& data : origin.data_files) {
    const std::string location = std::filesystem::path(data.location).lexically_normal();
    if (without_interim_mark(location) == model + "_data" && same_entry(origin.path, target)) {
      return model + "_data";
    }
  }
  return model + ".data";
}

std::string interim_name(std::string_view data_name, int attempt) {
  return fmt::format("{}{}{}", data_name, interim_mark, attempt);
}

bool is_own_data_name(const std::filesystem::path& model, std::string_view name) {
  name = without_interim_mark(name);
  const std::string file = model.filename();
  if (name == file + ".data" || name == file + "_data") return true;
  const std::string before = model.stem().string() + "_";
  const std::string after = model.extension().string() + ".data";
  return name.size() > before.size() + after.size() && name.starts_with(before) &&
         name.ends_with(after) &&
         is_number(name.substr(before.size(), name.size() - before.size() - after.size()));
}

bool is_interim_name(const std::filesystem::path& model, std::string_view name) {
  const std::string_view final_name = without_interim_mark(name);
  const std::string file = model.filename();
  return final_name != name && (final_name == file + ".data" || final_name == file + "_data");
}

}  // namespace tare
