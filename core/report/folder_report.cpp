#include "core/report/folder_report.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "core/base/os/staging_folder.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/report/json.h"
#include "core/report/result_summary.h"

namespace tare {
namespace {

using commands::FolderRow;

std::string_view row_status_name(FolderRow::Status status) {
  constexpr std::array names{"waiting", "running", "saved",    "dry run",
                             "skipped", "failed",  "cancelled"};
  return names.at(static_cast<size_t>(status));
}

bool has_result(const FolderRow& row) {
  return row.status == FolderRow::Status::saved || row.status == FolderRow::Status::dry_run;
}

std::string row_name(const FolderRow& row) {
  return (row.destination.empty() ? row.source : row.destination).filename();
}

/// Each sentence once, with the files that it is about.
std::string row_remarks(const commands::FolderResult& result) {
  std::vector<std::pair<std::string, std::vector<std::string>>> remarks;
  for (const FolderRow& row : result.rows) {
    std::vector<std::string> sentences = row_sentences(row);
    // The table has that verdict.
    if (has_result(row) && row.is_verified()) sentences.erase(sentences.begin());
    for (const std::string& sentence : sentences) {
      auto same = std::ranges::find(remarks, sentence, [](const auto& each) { return each.first; });
      if (same == remarks.end()) same = remarks.insert(same, {sentence, {}});
      same->second.push_back(row_name(row));
    }
  }
  std::string text;
  for (const auto& [sentence, names] : remarks)
    text += printable(fmt::format("{}: {}", fmt::join(names, ", "), sentence)) + "\n";
  return text;
}

Json folder_row_json(const FolderRow& row) {
  Json files = Json::array();
  for (const ListedFile& file : row.files)
    files.push_back({{"name", file.name}, {"bytes", file.bytes}});
  const auto or_null = [](bool is_known, const auto& value) {
    return is_known ? Json(value) : Json();
  };
  return {{"source", row.source.string()},
          {"output", or_null(!row.destination.empty(), row.destination.string())},
          {"variant", or_null(!row.variant.empty(), row.variant)},
          {"status", row_status_name(row.status)},
          {"reason", or_null(!row.reason.empty(), row.reason)},
          {"verified", row.is_verified()},
          {"input_bytes", or_null(row.before_bytes > 0, row.before_bytes)},
          {"output_bytes", or_null(row.after_bytes > 0, row.after_bytes)},
          {"files", files},
          {"notes", row.notes},
          {"verification", row.verification ? verification_json(*row.verification) : Json()}};
}

}  // namespace

std::string status_label(const FolderRow& row) {
  return fmt::format("{}{}", row_status_name(row.status),
                     !has_result(row)    ? ""
                     : row.is_verified() ? ", verified"
                                         : ", not verified");
}

std::vector<std::string> row_sentences(const FolderRow& row) {
  std::vector<std::string> sentences;
  if (!row.reason.empty()) {
    sentences.push_back(fmt::format("{}: {}{}",
                                    row.status == FolderRow::Status::failed ? "Failed" : "Skipped",
                                    row.reason, row.reason.ends_with('.') ? "" : "."));
  } else if (row.verification) {
    sentences.push_back(summarize(*row.verification));
  }
  if (has_result(row)) std::ranges::copy(row.notes, std::back_inserter(sentences));
  return sentences;
}

std::string summarize(const commands::FolderResult& result) {
  const auto made = std::ranges::count_if(result.rows, has_result);
  const auto verified = std::ranges::count_if(
      result.rows, [](const FolderRow& row) { return has_result(row) && row.is_verified(); });
  std::set<std::filesystem::path> folders;
  for (const FolderRow& row : result.rows) {
    if (has_result(row)) folders.insert(folder_of(row.destination));
  }
  std::string text = fmt::format("{} {}", result.is_dry_run ? "Would write" : "Wrote",
                                 made > 0 ? counted(made, "model") : "nothing");
  if (folders.size() == 1) text += " in " + folders.begin()->string();
  if (made > 0) {
    text += verified == 0     ? ", not verified"
            : verified < made ? fmt::format(", {} of them verified", verified)
            : made == 1       ? ", verified"
                              : ", all verified";
  }
  using enum FolderRow::Status;
  for (const FolderRow::Status status : {skipped, failed, cancelled}) {
    if (const size_t count = result.count(status); count > 0)
      text += fmt::format("; {} {}", format_count(count), row_status_name(status));
  }
  return text + ".";
}

std::string to_text(const commands::FolderResult& result) {
  TextTable table("lrrrrll");
  table.add({"File", "Before", "After", "Change", "Error", "Speed", "Result"});
  for (const FolderRow& row : result.rows) {
    const bool is_made = has_result(row);
    const bool ran = is_made && row.verification;
    table.add({row_name(row), row.before_bytes > 0 ? format_bytes(row.before_bytes) : "",
               is_made ? format_bytes(row.after_bytes) : "",
               is_made ? format_change(row.before_bytes, row.after_bytes) : "",
               ran ? error_label(*row.verification) : "", ran ? speed_label(*row.verification) : "",
               status_label(row)});
  }
  return fmt::format("{}\n{}{}\n", table.render(), row_remarks(result),
                     printable(summarize(result)));
}

std::string to_json(const commands::FolderResult& result) {
  Json rows = Json::array();
  for (const FolderRow& row : result.rows) rows.push_back(folder_row_json(row));
  return json_text({{"dry_run", result.is_dry_run},
                    {"complete", result.is_complete()},
                    {"saved", result.count(FolderRow::Status::saved)},
                    {"results", rows}});
}

}  // namespace tare
