#include "ui/shell/notices.h"

#include "ui/common/text.h"

namespace tare::ui {
namespace {

QStringList sentences(const std::vector<std::string>& texts) {
  QStringList lines;
  for (const std::string& text : texts) lines << sentence(display(text));
  return lines;
}

QString folder_sentence(const std::filesystem::path& path) {
  return NoticeBar::tr("It is in %1.").arg(display(path.parent_path().string()));
}

QString work_sentence(const Outcome& outcome) {
  std::vector<Change> changes;
  QStringList passes;
  for (const PassReport& report : outcome.passes) {
    if (report.changes.empty()) continue;
    changes.insert(changes.end(), report.changes.begin(), report.changes.end());
    passes << display(report.pass->name);
  }
  if (changes.empty()) return NoticeBar::tr("The chosen passes found nothing to change.");
  return sentence(NoticeBar::tr("%1 (%2)").arg(display(summarize(changes)), passes.join(", ")));
}

}  // namespace

Notice failure_notice(const QString& title, const JobFailure& failure) {
  return {failure.cancelled ? Notice::Kind::warning : Notice::Kind::error,
          title,
          {sentence(display_lines(failure.message.toStdString()))}};
}

std::optional<Notice> origin_notice(const Origin& origin) {
  if (origin.warnings.empty() && !origin.data_missing) return std::nullopt;
  const QString title = origin.data_missing
                            ? NoticeBar::tr("%1 can be looked at, but not changed or saved")
                            : NoticeBar::tr("%1 opened with warnings");
  return Notice{Notice::Kind::warning, title.arg(file_name(origin.path)),
                sentences(origin.warnings)};
}

Notice disk_change_notice(const DiskChange& change, const Document& document) {
  const QString title =
      change.version ? NoticeBar::tr("%1 has changed on disk") : NoticeBar::tr("%1 was deleted");
  QStringList said;
  if (change.weights_lost) {
    said << NoticeBar::tr("The open model can no longer read the weights that were in that file.");
  } else if (change.version) {
    said << NoticeBar::tr("The window still shows the model as it was.");
  } else {
    said << NoticeBar::tr("The model is still open, and saving writes it again.");
  }
  if (document.modified()) said << NoticeBar::tr("Your unsaved changes are still here.");
  return {Notice::Kind::warning, title.arg(file_name(change.file)), {said.join(' ')}};
}

Notice saved_notice(const std::filesystem::path& path, uint64_t bytes,
                    const std::vector<std::string>& notes) {
  return {Notice::Kind::success,
          NoticeBar::tr("Saved %1: %2").arg(file_name(path), size_text(bytes)),
          QStringList(folder_sentence(path)) + sentences(notes)};
}

Notice optimized_notice(const Outcome& outcome, const VerifiedSave& save) {
  const std::filesystem::path& path = outcome.plan.target;
  const QString verdict = display(summarize(save.verification));
  if (!save.saved) {
    return {Notice::Kind::error,
            NoticeBar::tr("%1 was not saved").arg(file_name(path)),
            {verdict, NoticeBar::tr("Nothing was changed. Optimize > Verify has the details.")}};
  }
  const uint64_t before = outcome.before.file_bytes;
  const uint64_t after = outcome.after.file_bytes;
  const bool passed = save.verification.verdict == Verification::Verdict::passed;
  return {
      passed ? Notice::Kind::success : Notice::Kind::warning,
      NoticeBar::tr("Saved %1: %2 → %3 (%4)")
          .arg(file_name(path), size_text(before), size_text(after), change_text(before, after)),
      QStringList{verdict, work_sentence(outcome) + ' ' + folder_sentence(path)} +
          sentences(save.notes)};
}

}  // namespace tare::ui
