#include "ui/shell/file_commands.h"

#include <QDir>
#include <QFileInfo>

#include "core/io/read/reader.h"
#include "ui/common/text.h"
#include "ui/document/goal_figures.h"
#include "ui/panels/failure_notice.h"
#include "ui/panels/save_as_dialog.h"
#include "ui/shell/notices.h"

namespace tare::ui {

FileQuestion model_file_question(const QString& title, const std::filesystem::path& start) {
  return {title, from_path(start), FileCommands::tr("ONNX models (*.onnx)"), "onnx"};
}

void ask_to_replace_source(QWidget* window, const std::filesystem::path& source, bool verifies,
                           const std::function<void()>& save_elsewhere,
                           const std::function<void()>& replace) {
  ask(window, FileCommands::tr("Replace %1 with a lossy result?").arg(file_name(source)),
      FileCommands::tr("The result was made from that file, and has less precision. Without "
                       "another copy, that precision is gone for good.") +
          ' ' +
          (verifies ? FileCommands::tr("The result is verified first.")
                    : FileCommands::tr("Verification is turned off.")),
      {{FileCommands::tr("Save &As…"), QMessageBox::AcceptRole, save_elsewhere},
       {FileCommands::tr("&Replace"), QMessageBox::DestructiveRole, replace}});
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
      save_job_(document.jobs()),
      advice_job_(document.jobs(), tr("Pricing the outcomes")) {
  connect(&document.jobs(), &Jobs::changed, this, [this] { watch_.set_paused(saving()); });
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) ++opening_number_;
    advice_job_.drop();
  });
  // Queued, so that the cards and the verdict have followed the preview first.
  connect(&optimizer, &Optimizer::changed, this, &FileCommands::follow_preview,
          Qt::QueuedConnection);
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
  start_save({SaveJob::Kind::model, document_.history(), path, storage}, then);
}

void FileCommands::ask_and_save_part(const Snapshot& part) {
  ask_where_to_save_part(document_.history().after_edit(part));
}

void FileCommands::ask_where_to_save_part(const History& part) {
  const auto suggestion = std::filesystem::path(document_.path()).replace_extension(".part.onnx");
  ask_file_to_save(window_, model_file_question(tr("Save the Part As"), suggestion),
                   unless_overtaken([this, part](const QString& file) {
                     start_save({SaveJob::Kind::part, part, to_path(file)});
                   }));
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
        const VerifyOptions options{{.skipped = [&step] { return step.skipped->load(); }}};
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
  const Recipe& recipe = optimizer_.recipe();
  const bool may_be_useless = commands::only_saves_bytes(recipe) && !needs_save();
  // The preview tells whether a copy is of use, and its search need not be run a second time.
  if (optimizer_.running() && (may_be_useless || commands::goal_of(recipe) == commands::Goal::fit))
    return await_preview();
  const PreviewPtr& preview = optimizer_.preview();
  if (may_be_useless && preview && same_choices(preview->recipe, recipe) &&
      commands::is_useless_copy(recipe, preview->outcome))
    return advise(preview->outcome);
  write_optimized();
}

void FileCommands::await_preview() {
  awaited_ = {document_.model(), optimizer_.recipe()};
  if (!optimizer_.quantizes()) return;
  notices_.post(
      {Notice::Kind::success,
       tr("%1 is saved as soon as its precisions are chosen").arg(file_name(optimizer_.target()))});
}

void FileCommands::follow_preview() {
  if (!awaited_) return;
  const bool is_same =
      awaited_->first == document_.model() && same_choices(awaited_->second, optimizer_.recipe());
  if (is_same && optimizer_.running()) return;
  awaited_.reset();
  const bool is_cancelled = optimizer_.failure() && optimizer_.failure()->cancelled;
  if (is_same && !is_cancelled && can_save()) return optimize_and_save();
  notices_.post({Notice::Kind::warning,
                 tr("Nothing was saved"),
                 {is_same && is_cancelled
                      ? tr("Cancelled.")
                      : tr("The model or the choices changed before the result was ready.")}});
}

void FileCommands::advise(const Outcome& outcome) {
  Notice notice = useless_copy_notice(outcome);
  notice.other_offer = tr("Save Anyway");
  notice.accept_other = [this] {
    if (can_save()) write_optimized();
  };
  notices_.post(notice);
  advice_job_.start(
      [request = commands::PriceRequest{document_.model(), optimizer_.recipe(), optimizer_.target(),
                                        optimizer_.storage()}](Progress& progress) {
        return next_goal(request, progress);
      },
      [this, notice, shown = notices_.text()](const std::optional<commands::Advice>& advice) {
        if (notices_.text() != shown) return;
        Notice advised = notice;
        advised.details << advice_sentence(advice);
        if (advice) {
          advised.offer = tr("Choose “%1”").arg(goal_title(advice->goal));
          advised.accept = [this, goal = advice->goal] {
            notices_.hide();
            optimizer_.set_goal(goal);
            emit outcomes_requested();
          };
        }
        notices_.post(advised);
      });
}

void FileCommands::write_optimized() {
  const std::filesystem::path path = optimizer_.target();
  const QFileInfo file(from_path(path));
  if (!QFileInfo(file.path()).isWritable()) {
    ask_where_to_optimize(to_path(QDir::homePath()) / path.filename());
  } else if (file.exists() && path == document_.path() && optimizer_.is_lossy()) {
    // The question about the source would follow the one below, and says more.
    ask_for_consent(request_to_optimize(path), path, {});
  } else if (file.exists() || file.isSymLink()) {
    ask(window_, tr("Replace %1?").arg(file_name(path)),
        tr("A file of that name already exists beside the model."),
        {{tr("&Replace"), QMessageBox::AcceptRole,
          unless_overtaken([this, path] { start_save(request_to_optimize(path)); })},
         {tr("Save &As…"), QMessageBox::ActionRole,
          unless_overtaken([this, path] { ask_where_to_optimize(path); })}});
  } else {
    start_save(request_to_optimize(path));
  }
}

void FileCommands::ask_where_to_optimize(const std::filesystem::path& suggestion) {
  ask_file_to_save(window_, model_file_question(tr("Save the Optimized Model As"), suggestion),
                   unless_overtaken([this](const QString& path) {
                     start_save(request_to_optimize(to_path(path)));
                   }));
}

SaveJob FileCommands::request_to_optimize(const std::filesystem::path& path) const {
  return {SaveJob::Kind::optimized,
          document_.history(),
          path,
          optimizer_.storage(),
          optimizer_.recipe(),
          optimizer_.inputs(),
          optimizer_.preview() ? optimizer_.preview()->outcome.study : nullptr};
}

/// Before a source is replaced, having pressed Verify counts as asking for it too.
bool FileCommands::verifies(const SaveJob& request) const {
  return VerifySession::runs_on_save() || (request.overwrite == commands::Overwrite::yes &&
                                           (verifier_.result() || verifier_.running()));
}

void FileCommands::start_save(const SaveJob& request, const Then& then) {
  const bool optimizes = request.kind == SaveJob::Kind::optimized;
  std::optional<InputChoice> inputs;
  if (verifies(request) && (optimizes || request.history.fidelity() == Fidelity::lossy))
    inputs = request.kind == SaveJob::Kind::part ? InputChoice() : verifier_.inputs().choice();
  const SkippableStep step{tr("Skip Verifying")};
  notices_.hide();
  after_save_ = then;
  save_job_.set_title(
      (optimizes ? tr("Optimizing and saving %1") : tr("Saving %1")).arg(file_name(request.path)));
  save_job_.start(
      [request, on_disk = document_.on_disk(), inputs, step](Progress& progress) {
        return run_save(request, on_disk, inputs, step, progress);
      },
      [this, request](const SaveJobResult& result) { finish_save(request, result); },
      report_failed_save(request.path));
  // Unverified, a lossy result would not replace its source anyway.
  if (inputs && request.overwrite == commands::Overwrite::no) save_job_.offer_skip(step);
}

void FileCommands::ask_for_consent(SaveJob request, const std::filesystem::path& source,
                                   const Then& then) {
  request.overwrite = commands::Overwrite::yes;
  const auto save_elsewhere = [this, request, then] {
    if (request.kind == SaveJob::Kind::model) return ask_and_save(then);
    if (request.kind == SaveJob::Kind::part) return ask_where_to_save_part(request.history);
    ask_where_to_optimize(optimized_path(request.path));
  };
  ask_to_replace_source(window_, source, verifies(request), unless_overtaken(save_elsewhere),
                        unless_overtaken([this, request, then] { start_save(request, then); }));
}

void FileCommands::finish_save(const SaveJob& request, const SaveJobResult& result) {
  const Then then = std::exchange(after_save_, {});
  if (result.needs_consent) return ask_for_consent(request, *result.needs_consent, then);
  Notice notice = result.notice;
  if (result.saved) {
    follow_save(request, result, *result.saved);
  } else if (document_.model() == request.history.model()) {
    using Subject = VerifySession::Subject;
    verifier_.set_result(result.verification, result.outcome ? Subject::preview : Subject::changes);
    notice.offer =
        result.verification.causes.empty() ? tr("Show the Details") : tr("Show Where It Breaks");
    notice.accept = [this] { emit verdict_requested(); };
  }
  notices_.post(notice);
  if (result.saved && then) then();
}

void FileCommands::follow_save(const SaveJob& request, const SaveJobResult& result,
                               const SavedModel& saved) {
  document_.add_on_disk(saved);
  recent_.add(from_path(request.path));
  // An edit or an undo made meanwhile stays, and counts as unsaved.
  if (result.outcome && document_.model() == request.history.model())
    optimizer_.adopt(*result.outcome);
  if (request.kind == SaveJob::Kind::model) optimizer_.set_storage(request.storage);
  // A part is another model. Saved over the open model's file, it leaves that model unsaved.
  const bool is_part = request.kind == SaveJob::Kind::part;
  std::error_code ignored;
  if (is_part && !equivalent(request.path, document_.path(), ignored)) return;
  document_.mark_saved(saved.history.model(), is_part ? document_.path() : request.path);
  watch_.accept_save();
}

JobFailed FileCommands::report_failed_save(const std::filesystem::path& path) {
  return [this, path](const JobFailure& failure) {
    after_save_ = {};
    notices_.post(failure_notice(tr("%1 was not saved").arg(file_name(path)), failure));
  };
}

}  // namespace tare::ui
