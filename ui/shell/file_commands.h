// Opening and saving, with the questions that go with them. Both run in the background, and one
// that fails or is cancelled leaves the document and the files as they were.
#pragma once

#include <QObject>
#include <functional>

#include "ui/common/notice_bar.h"
#include "ui/common/question.h"
#include "ui/document/optimizer.h"
#include "ui/document/source_watch.h"
#include "ui/document/verify_session.h"
#include "ui/shell/recent_files.h"
#include "ui/shell/save_work.h"

namespace tare::ui {

/// For choosing a model's file.
FileQuestion model_file_question(const QString& title, const std::filesystem::path& start);
/// Asks whether a lossy result may replace `source`. `verifies` tells if it is verified first.
void ask_to_replace_source(QWidget* window, const std::filesystem::path& source, bool verifies,
                           const std::function<void()>& save_elsewhere,
                           const std::function<void()>& replace);

class FileCommands : public QObject {
  Q_OBJECT

 public:
  using Then = std::function<void()>;

  FileCommands(QWidget* window, Document& document, Optimizer& optimizer, VerifySession& verifier,
               RecentFiles& recent, NoticeBar& notices);

  bool opening() const { return open_job_.running(); }
  bool saving() const { return save_job_.running(); }
  bool can_save() const;

  /// Whether saving would change the files: there are edits, or a file was deleted.
  bool needs_save() const;
  SourceWatch& watch() { return watch_; }

  void open(const std::filesystem::path& path);
  /// Drops an open that has not finished.
  void stop_opening() { open_job_.drop(); }
  void close();
  /// Asks before it overwrites what another program wrote. Like every save, it also asks before a
  /// lossy result replaces its source. `then` is called only after a save.
  void save(const Then& then = {});
  void ask_and_save(const Then& then = {});
  /// Saves a part that was cut from the open model.
  void ask_and_save_part(const Snapshot& part);
  /// Runs a save of models that are not open, as the window's one save. `work` is given null while
  /// verification is turned off.
  void save_others(const std::filesystem::path& target,
                   const std::function<Notice(const VerifyOptions*, Progress&)>& work,
                   const std::function<void(const Notice&)>& done);
  /// While a model is being opened, this waits for it. Writes no copy that saves next to nothing.
  void optimize_and_save();

  /// Calls `then` once nothing would be lost: after a running save, or after asking.
  void when_safe_to_drop(const Then& then);

 signals:
  /// The user wants to see why a save was refused.
  void verdict_requested();
  /// The user has taken the advice to choose another goal, and should see its card.
  void outcomes_requested();

 private:
  /// Wraps an answer that saves the open model. Work that ends while the question shows may replace
  /// the model or start a save, and the answer is then refused.
  template <typename Save>
  auto unless_overtaken(Save answer);
  bool is_overtaken(uint64_t opening_number) const;
  void ask_about_changes(const Then& then);
  void offer(const Snapshot& model);
  void adopt(const Snapshot& model);
  void save_to(const std::filesystem::path& path, const WriteOptions& storage, const Then& then);
  void ask_where_to_save_part(const History& part);
  void await_preview();
  void follow_preview();
  /// Says that no copy was written, and then which goal would help.
  void advise(const Outcome& outcome);
  void write_optimized();
  void ask_where_to_optimize(const std::filesystem::path& suggestion);
  SaveJob request_to_optimize(const std::filesystem::path& path) const;
  bool verifies(const SaveJob& request) const;
  /// Every save of the open model, or of a part of it, goes through here.
  void start_save(const SaveJob& request, const Then& then = {});
  void ask_for_consent(SaveJob request, const std::filesystem::path& source, const Then& then);
  void finish_save(const SaveJob& request, const SaveJobResult& result);
  void follow_save(const SaveJob& request, const SaveJobResult& result, const SavedModel& saved);
  JobFailed report_failed_save(const std::filesystem::path& path);

  QWidget* window_;
  Document& document_;
  Optimizer& optimizer_;
  VerifySession& verifier_;
  RecentFiles& recent_;
  NoticeBar& notices_;
  SourceWatch watch_;
  Job open_job_;
  Job save_job_;
  Job advice_job_;
  /// What Optimize & Save was pressed for, while it waits for the preview of that.
  std::optional<std::pair<Snapshot, Recipe>> awaited_;
  bool optimize_when_open_ = false;
  Then after_save_;
  /// Rises whenever the document is replaced or closed.
  uint64_t opening_number_ = 0;
};

}  // namespace tare::ui
