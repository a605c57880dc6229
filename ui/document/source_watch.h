// Notices when another program changes or deletes a file of the open model: the one that Save
// writes, or one that its weights are still read from.
#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <filesystem>
#include <map>
#include <optional>

#include "ui/document/document.h"

namespace tare::ui {

/// Tells one content of a path from the next.
struct FileVersion {
  uintmax_t size = 0;
  std::filesystem::file_time_type written;

  /// Nothing if there is no file.
  static std::optional<FileVersion> at(const std::filesystem::path& path);
  bool operator==(const FileVersion&) const = default;
};

struct DiskChange {
  std::filesystem::path file;
  /// Empty if it was deleted.
  std::optional<FileVersion> version;
  /// The model that the file belongs to.
  std::filesystem::path model;
  /// A file that was replaced or deleted stays readable while it is open; one written into does
  /// not.
  bool weights_lost = false;

  bool operator==(const DiskChange&) const = default;
};

class SourceWatch : public QObject {
  Q_OBJECT

 public:
  explicit SourceWatch(Document& document);

  const std::optional<DiskChange>& change() const { return change_; }
  /// Looks now, for one who cannot wait for the file system to tell.
  void check();
  /// Whether saving would overwrite what another program wrote.
  bool file_was_replaced() const;
  /// Whether the model's own files are incomplete, so that saving would bring them back.
  bool file_is_missing() const;

  /// What the window's own save does to the files is no news.
  void set_paused(bool paused);
  /// Takes the files of the model at the document's path for the window's own.
  void accept_save();

 signals:
  void changed();

 private:
  std::optional<DiskChange> find_change() const;
  void watch_files();

  Document& document_;
  QFileSystemWatcher watcher_;
  /// Waits for an exporter to finish writing.
  QTimer quiet_;
  std::optional<FileVersion> accepted_;
  /// What was at the paths of the sources when the model was last saved over them.
  std::map<SourceFilePtr, std::optional<FileVersion>> saved_over_;
  std::optional<DiskChange> change_;
  bool paused_ = false;
};

}  // namespace tare::ui
