#include "ui/shell/file_commands.h"

#include <QDir>
#include <QFileInfo>

#include "core/io/reader.h"
#include "core/io/writer.h"
#include "ui/common/text.h"
#include "ui/panels/failure_notice.h"
#include "ui/panels/save_as_dialog.h"
#include "ui/shell/notices.h"

namespace tare::ui {
namespace {

struct OptimizedSave {
  PreviewPtr preview;
  VerifiedSave save;
  Notice notice;
};

VerifiedSave save_preview(const Preview& preview, const std::optional<VerifyInputs>& inputs,
                          const SkippableStep& step, Progress& progress) {
  if (!inputs) {
    auto saved = save(preview.outcome.plan, progress);
    return {{.reason = "verification is turned off"}, true, std::move(saved)};
  }
  VerifyOptions options = inputs->options(*preview.base);
  options.skipped = [&step] { return step.skipped->load(); };
  return save_verified(preview.base, preview.outcome, options, progress);
}

}  // namespace

FileQuestion model_file_question(const QString& title, const std::filesystem::path& start) {
  return {title, from_path(start), FileCommands::tr("ONNX models (*.onnx)"), "onnx"};
}

FileCommands::FileCommands(QWidget* window, Document& document, Optimizer& optimizer,
                           VerifySession& verifier, RecentFiles& recent, NoticeBar& notices)
    : window_(window),
      document_(document),
      optimizer_(optimizer),
      verifier_(verifier),
      recent_(recent),
      notices_(notices),
      watch_(document),
      open_job_(document.jobs()),
      save_job_(document.jobs()) {
  connect(&document.jobs(), &Jobs::changed, this, [this] { watch_.set_paused(saving()); });
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) ++opening_number_;
  });
}

bool FileCommands::is_overtaken(uint64_t opening_number) const {
  return opening_number != opening_number_ || saving();
}

template <typename Save>
auto FileCommands::unless_overtaken(Save answer) {
  return [this, asked_in = opening_number_, answer = std::move(answer)](const auto&... choices) {
    if (is_overtaken(asked_in)) {
      notices_.post({Notice::Kind::warning,
                     tr("Nothing was saved"),
                     {tr("The model was closed, or another save began, before you answered.")}});
    } else {
      answer(choices...);
    }
  };
}

bool FileCommands::can_save() const {
  return document_.model() && !document_.model()->origin().data_missing && !saving() && !opening();
}

bool FileCommands::needs_save() const {
  return document_.modified() || watch_.file_is_missing();
}

void FileCommands::open(const std::filesystem::path& path) {
  if (saving()) {
    after_save_ = [this, path] { open(path); };
    return;
  }
  notices_.hide();
  optimize_when_open_ = false;
  open_job_.set_title(tr("Opening %1").arg(file_name(path)));
  open_job_.start(
      [path](Progress& progress) {
        Snapshot model = read_model(path, progress, {.allow_missing_data = true});
        progress.check();
        return model;
      },
      [this](const Snapshot& model) { offer(model); },
      [this, path](const JobFailure& failure) {
        if (failure.cancelled) return;
        notices_.post(failure_notice(tr("Could not open %1").arg(file_name(path)), failure));
      });
}

/// The question comes after the reading, so that a file that does not open costs nothing.
void FileCommands::offer(const Snapshot& model) {
  const bool had_changes = document_.modified();
  when_safe_to_drop([this, model, had_changes] {
    if (had_changes && !document_.modified()) {
      // The save may have replaced the very file that was read.
      open(model->origin().path);
    } else {
      adopt(model);
    }
  });
}

void FileCommands::adopt(const Snapshot& model) {
  document_.open(model);
  recent_.add(from_path(document_.path()));
  if (const std::optional<Notice> notice = origin_notice(model->origin())) notices_.post(*notice);
  if (std::exchange(optimize_when_open_, false)) optimize_and_save();
}

void FileCommands::close() {
  when_safe_to_drop([this] { document_.open(nullptr); });
}

void FileCommands::when_safe_to_drop(const Then& then) {
  if (saving()) {
    after_save_ = [this, then] { when_safe_to_drop(then); };
  } else if (!document_.modified()) {
    then();
  } else {
    ask_about_changes(then);
  }
}

void FileCommands::ask_about_changes(const Then& then) {
  const Then look_again = [this, then] { when_safe_to_drop(then); };
  // A second such question may have been answered first, and then this one is out of date.
  const auto answer = [this, look_again](const Then& choice) -> Then {
    return [this, asked_in = opening_number_, choice, look_again] {
      is_overtaken(asked_in) ? look_again() : choice();
    };
  };
  // The way to a reload must not lead over the new export.
  const bool replaced = watch_.file_was_replaced();
  // The model can be edited while it is saved, so that alone does not make it safe to drop.
  const Then keep = [this, replaced, look_again] {
    replaced ? ask_and_save(look_again) : save(look_again);
  };
  ask(window_, tr("Save the changes to %1?").arg(file_name(document_.path())),
      tr("They are lost if you do not save them."),
      {{replaced ? tr("Save &As…") : tr("&Save"), QMessageBox::AcceptRole, answer(keep)},
       {tr("&Discard"), QMessageBox::DestructiveRole, answer(then)}});
}

void FileCommands::save(const Then& then) {
  const auto overwrite = [this, then] { save_to(document_.path(), optimizer_.storage(), then); };
  if (!watch_.file_was_replaced()) return overwrite();
  ask(window_, tr("Replace %1?").arg(file_name(document_.path())),
      tr("Another program has changed that file. What it wrote would be lost."),
      {{tr("Save &As…"), QMessageBox::AcceptRole,
        unless_overtaken([this, then] { ask_and_save(then); })},
       {tr("&Replace"), QMessageBox::DestructiveRole, unless_overtaken(overwrite)}});
}

void FileCommands::ask_and_save(const Then& then) {
  ask_how_to_save(window_, document_, optimizer_.storage(),
                  unless_overtaken(
                      [this, then](const std::filesystem::path& path, const WriteOptions& storage) {
                        save_to(path, storage, then);
                      }));
}

void FileCommands::save_to(const std::filesystem::path& path, const WriteOptions& storage,
                           const Then& then) {
  const Snapshot model = document_.model();
  after_save_ = then;
  write(model, path, storage, [this, model, path, storage](const Notice& notice) {
    optimizer_.set_storage(storage);
    finish_save(model, path, notice);
  });
}

void FileCommands::ask_and_save_part(const Snapshot& part) {
  const auto suggestion = std::filesystem::path(document_.path()).replace_extension(".part.onnx");
  ask_file_to_save(window_, model_file_question(tr("Save the Part As"), suggestion),
                   [this, part](const QString& file) {
                     const std::filesystem::path path = to_path(file);
                     write(part, path, {}, [this, part, path](const Notice& notice) {
                       // Saved over the open model's file, it leaves that model unsaved.
                       std::error_code ignored;
                       if (equivalent(path, document_.path(), ignored)) {
                         document_.mark_saved(part, document_.path());
                         watch_.accept_save();
                       }
                       announce_save(path, notice);
                     });
                   });
}

void FileCommands::write(const Snapshot& model, const std::filesystem::path& path,
                         const WriteOptions& storage,
                         const std::function<void(const Notice&)>& written) {
  save_job_.set_title(tr("Saving %1").arg(file_name(path)));
  save_job_.start(
      [model, path, storage](Progress& progress) {
        WritePlan plan = plan_write(model, path, storage);
        const uint64_t bytes = plan.total_bytes();
        return saved_notice(path, bytes, tare::save(std::move(plan), progress));
      },
      written, report_failed_save(path));
}

void FileCommands::save_others(const std::filesystem::path& target,
                               const std::function<Notice(const VerifyOptions*, Progress&)>& work,
                               const std::function<void(const Notice&)>& done) {
  notices_.hide();
  const bool verifies = VerifySession::runs_on_save();
  const SkippableStep step{tr("Skip Verifying")};
  save_job_.set_title(tr("Saving %1").arg(file_name(target)));
  save_job_.start(
      [work, verifies, step](Progress& progress) {
        const VerifyOptions options{.skipped = [&step] { return step.skipped->load(); }};
        return work(verifies ? &options : nullptr, progress);
      },
      [this, done](const Notice& notice) {
        const Then then = std::exchange(after_save_, {});
        done(notice);
        if (then && notice.kind != Notice::Kind::error) then();
      },
      report_failed_save(target));
  if (verifies) save_job_.offer_skip(step);
}

void FileCommands::optimize_and_save() {
  optimize_when_open_ = opening();
  if (!can_save()) return;
  const std::filesystem::path path = optimizer_.target();
  const QFileInfo file(from_path(path));
  if (!QFileInfo(file.path()).isWritable()) {
    ask_where_to_optimize(to_path(QDir::homePath()) / path.filename());
  } else if (file.exists() || file.isSymLink()) {
    ask(window_, tr("Replace %1?").arg(file_name(path)),
        tr("A file of that name already exists beside the model."),
        {{tr("&Replace"), QMessageBox::AcceptRole,
          unless_overtaken([this, path] { optimize_to(path); })},
         {tr("Save &As…"), QMessageBox::ActionRole,
          unless_overtaken([this, path] { ask_where_to_optimize(path); })}});
  } else {
    optimize_to(path);
  }
}

void FileCommands::ask_where_to_optimize(const std::filesystem::path& suggestion) {
  ask_file_to_save(window_, model_file_question(tr("Save the Optimized Model As"), suggestion),
                   unless_overtaken([this](const QString& path) { optimize_to(to_path(path)); }));
}

void FileCommands::optimize_to(const std::filesystem::path& path) {
  notices_.hide();
  const std::optional<VerifyInputs> inputs =
      VerifySession::runs_on_save() ? std::optional(verifier_.inputs()) : std::nullopt;
  const SkippableStep step{tr("Skip Verifying")};
  save_job_.set_title(tr("Optimizing and saving %1").arg(file_name(path)));
  save_job_.start(
      [model = document_.model(), recipe = optimizer_.recipe(), storage = optimizer_.storage(),
       was_lossy = optimizer_.has_lost_precision(), path, inputs, step](Progress& progress) {
        const PreviewPtr preview = make_preview(model, recipe, path, progress, storage);
        const VerifiedSave done = save_preview(*preview, inputs, step, progress);
        return OptimizedSave{preview, done, optimized_notice(preview->outcome, done, was_lossy)};
      },
      [this](const OptimizedSave& done) {
        finish_optimizing(*done.preview, done.save, done.notice);
      },
      report_failed_save(path));
  if (inputs) save_job_.offer_skip(step);
}

void FileCommands::finish_optimizing(const Preview& preview, const VerifiedSave& save,
                                     const Notice& notice) {
  // An edit or an undo made meanwhile stays, and counts as unsaved.
  const bool is_current = document_.model() == preview.base;
  if (!save.saved) {
    after_save_ = {};
    if (is_current) verifier_.set_result(save.verification, VerifySession::Subject::preview);
    notices_.post(notice);
    return;
  }
  if (is_current) optimizer_.adopt(preview);
  finish_save(preview.outcome.model, preview.outcome.plan.target, notice);
}

void FileCommands::finish_save(const Snapshot& model, const std::filesystem::path& path,
                               const Notice& notice) {
  document_.mark_saved(model, path);
  watch_.accept_save();
  announce_save(path, notice);
}

void FileCommands::announce_save(const std::filesystem::path& path, const Notice& notice) {
  recent_.add(from_path(path));
  notices_.post(notice);
  if (const Then then = std::exchange(after_save_, {})) then();
}

JobFailed FileCommands::report_failed_save(const std::filesystem::path& path) {
  return [this, path](const JobFailure& failure) {
    after_save_ = {};
    notices_.post(failure_notice(tr("%1 was not saved").arg(file_name(path)), failure));
  };
}

}  // namespace tare::ui
