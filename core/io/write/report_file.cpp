#include "core/io/write/report_file.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/os/staging_folder.h"
#include "core/io/file_kinds.h"
#include "core/io/write/data_readers.h"
#include "core/io/write/piece_writer.h"

namespace tare {
namespace {

std::filesystem::path behind_links(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::canonical(path, error);
  return error ? path : resolved;
}

bool is_part_of(const Origin& origin, const std::filesystem::path& path) {
  // By name too: a model that was saved over itself is another file than the one that was read.
  const auto is_here = [&](const SourceFilePtr& file) {
    return file && (file->is_at(path) || same_entry(behind_links(file->path()), path));
  };
  return is_here(origin.file) || std::ranges::any_of(origin.data_files, is_here, &DataFile::file);
}

std::filesystem::path checked_target(const std::filesystem::path& path, const Origin& origin,
                                     Progress& progress) {
  check_report_target(path, origin, progress);
  return behind_links(path);
}

}  // namespace

void check_report_target(const std::filesystem::path& path, const Origin& origin,
                         Progress& progress) {
  const std::filesystem::path target = behind_links(path);
  std::error_code ignored;
  if (path.empty()) fail<UsageError>("the report needs a file name");
  if (!std::filesystem::is_directory(folder_of(target), ignored)) {
    fail("cannot write {}: the folder {} does not exist", path.string(),
         folder_of(target).string());
  }
  const std::filesystem::file_status status = std::filesystem::status(target, ignored);
  if (!std::filesystem::exists(status)) return;
  if (!std::filesystem::is_regular_file(status)) {
    fail("cannot write {}: it is {}, not a file", path.string(),
         std::filesystem::is_directory(status) ? "a folder" : "a pipe or a device");
  }
  if (is_part_of(origin, target) || has_onnx_extension(path) || has_onnx_extension(target) ||
      holds_model(target) ||
      !DataReaders(folder_of(target), {}, progress).reader_of(target.filename()).empty()) {
    fail("cannot write {}: that would overwrite a model or its weights. Choose another name",
         path.string());
  }
}

StagedReport::StagedReport(const std::filesystem::path& path, std::string text,
                           const Origin& origin, Progress& progress)
    : target_(checked_target(path, origin, progress)), folder_(target_) {
  const PayloadPtr bytes = memory_payload(std::move(text));
  progress.begin("Writing", bytes->size());
  write_pieces({target_.filename(), bytes->size(), {{0, bytes}}}, folder_.path(), path, progress);
}

void StagedReport::commit() const {
  SourceFile::pin(target_);
  replace_file(folder_.path() / target_.filename(), target_);
}

void write_report(const std::filesystem::path& path, std::string text, const Origin& origin,
                  Progress& progress) {
  const StagedReport report(path, std::move(text), origin, progress);
  progress.commit();
  report.commit();
}

}  // namespace tare
