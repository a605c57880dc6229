#include "ui/document/source_watch.h"

#include <QFile>
#include <QGuiApplication>

#include "core/base/error.h"

namespace tare::ui {
namespace {

namespace fs = std::filesystem;

std::vector<SourceFilePtr> sources_of(const Origin& origin) {
  std::vector<SourceFilePtr> sources{origin.file};
  for (const DataFile& data : origin.data_files) sources.push_back(data.file);
  std::erase(sources, nullptr);
  return sources;
}

bool is_lost(const SourceFilePtr& source) {
  if (source->size() == 0 || !source->changed_on_disk()) return false;
  try {
    std::byte first{};
    source->read(0, {&first, 1});
    return false;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

std::optional<FileVersion> FileVersion::at(const fs::path& path) {
  std::error_code missing;
  const FileVersion version{fs::file_size(path, missing), fs::last_write_time(path, missing)};
  return missing ? std::nullopt : std::optional(version);
}

SourceWatch::SourceWatch(Document& document) : document_(document) {
  quiet_.setSingleShot(true);
  quiet_.setInterval(300);
  connect(&quiet_, &QTimer::timeout, this, &SourceWatch::check);
  const auto wait = [this] { quiet_.start(); };
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, wait);
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, wait);
  // A network share does not report what another computer writes.
  connect(qApp, &QGuiApplication::applicationStateChanged, this, wait);
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (!fresh) return;
    saved_over_.clear();
    accepted_ = FileVersion::at(document_.path());
    check();
  });
}

void SourceWatch::check() {
  if (paused_) return;
  watch_files();
  const std::optional<DiskChange> found = find_change();
  if (std::exchange(change_, found) != found) emit changed();
}

bool SourceWatch::file_was_replaced() const {
  const std::optional<FileVersion> now = FileVersion::at(document_.path());
  return now && now != accepted_;
}

bool SourceWatch::file_is_missing() const {
  return change_ && !change_->version && change_->model == document_.path();
}

void SourceWatch::set_paused(bool paused) {
  if (std::exchange(paused_, paused) && !paused) check();
}

void SourceWatch::accept_save() {
  const Origin& origin = document_.model()->origin();
  if (origin.path == document_.path()) {
    for (const SourceFilePtr& source : sources_of(origin)) {
      saved_over_[source] = FileVersion::at(source->path());
    }
  }
  accepted_ = FileVersion::at(document_.path());
  check();
}

std::optional<DiskChange> SourceWatch::find_change() const {
  if (!document_.model()) return std::nullopt;
  const fs::path& path = document_.path();
  const Origin& origin = document_.model()->origin();
  const std::vector<SourceFilePtr> sources = sources_of(origin);
  const bool lost = std::ranges::any_of(sources, is_lost);

  if (const auto now = FileVersion::at(path); now != accepted_) {
    return DiskChange{path, now, path, lost};
  }
  for (const SourceFilePtr& source : sources) {
    if (!source->changed_on_disk()) continue;
    const std::optional<FileVersion> now = FileVersion::at(source->path());
    if (saved_over_.contains(source) && saved_over_.at(source) == now) continue;
    // Deleting the original after saving under another name is only tidying up.
    if (now || lost || origin.path == path)
      return DiskChange{source->path(), now, origin.path, lost};
  }
  for (const DataFile& data : origin.data_files) {
    if (data.file) continue;
    const fs::path awaited = origin.path.parent_path() / data.location;
    if (const auto now = FileVersion::at(awaited)) return DiskChange{awaited, now, origin.path};
  }
  return std::nullopt;
}

/// A watch ends with its file, so they are set again after every change.
void SourceWatch::watch_files() {
  // Watches are scarce, and an export that rewrites data files rewrites the model too.
  constexpr size_t most_watched = 32;
  std::vector<fs::path> paths;
  if (const Snapshot& model = document_.model()) {
    paths = {document_.path(), document_.path().parent_path(), model->origin().path.parent_path()};
    for (const SourceFilePtr& source : sources_of(model->origin())) {
      if (paths.size() < most_watched) paths.push_back(source->path());
    }
  }
  QStringList wanted;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    if (fs::exists(path, ignored)) wanted << QFile::decodeName(path.c_str());
  }
  wanted.removeDuplicates();
  const QStringList watched = watcher_.files() + watcher_.directories();
  if (!watched.isEmpty()) watcher_.removePaths(watched);
  if (!wanted.isEmpty()) watcher_.addPaths(wanted);
}

}  // namespace tare::ui
