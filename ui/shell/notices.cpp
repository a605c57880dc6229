#include "ui/shell/notices.h"

#include <QSet>
#include <map>
#include <ranges>

#include "core/report/result_summary.h"
#include "core/tensor/loss.h"
#include "ui/common/text.h"
#include "ui/document/goal_figures.h"
#include "ui/document/pass_text.h"
#include "ui/panels/measure/verification_view.h"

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

QString place_sentence(std::span<const Outcome> outcomes) {
  const WritePlan& plan = outcomes.front().plan;
  const bool several = outcomes.size() > 1;
  if (plan.data_files.empty() && !several) return folder_sentence(plan.target);
  const QString folder = display(plan.target.parent_path().string());
  if (plan.data_files.empty()) return NoticeBar::tr("They are in %1.").arg(folder);
  const QString data = plan.data_files.size() == 1
                           ? display(plan.data_files.front().name)
                           : NoticeBar::tr("%1 data files").arg(count_text(plan.data_files.size()));
  return (several ? NoticeBar::tr("They are in %1, with their weights in %2.")
                  : NoticeBar::tr("It is in %1, with its weights in %2."))
      .arg(folder, data);
}

struct WorkDone {
  std::vector<Change> changes;
  QStringList passes;
  QStringList notes;
};

WorkDone work_done(std::span<const Outcome> outcomes) {
  WorkDone work;
  for (const Outcome& outcome : outcomes) {
    work.notes << pass_notes(outcome);
    for (const PassReport& report : outcome.passes) {
      if (report.changes.empty()) continue;
      work.changes.insert(work.changes.end(), report.changes.begin(), report.changes.end());
      work.passes << display(report.pass->name);
    }
  }
  for (QStringList* list : {&work.passes, &work.notes}) list->removeDuplicates();
  return work;
}

QString work_sentence(const WorkDone& work) {
  if (work.changes.empty()) return NoticeBar::tr("The chosen passes found nothing to change.");
  return sentence(
      NoticeBar::tr("%1 (%2)").arg(display(summarize(work.changes)), work.passes.join(", ")));
}

bool ran_on_given_inputs(const Verification& verification) {
  return verification.result && verification.inputs == Verification::Inputs::given;
}

QString loss_sentence(const std::vector<const Pass*>& passes, bool was_tried) {
  QStringList names;
  for (const Pass* pass : passes) names << display(pass->name);
  return (was_tried ? NoticeBar::tr("Precision was lost in %1.")
                    : NoticeBar::tr("Precision was lost in %1, so try the result on real inputs."))
      .arg(names.join(", "));
}

/// The verdict has the error, and this adds the time.
QString verdict_line(const Verification& verification) {
  QString verdict = display(summarize(verification));
  const QString time = both_times(verification);
  if (time.isEmpty()) return verdict;
  // The verdict on a lossy result that is slower says so itself.
  const bool is_said = verification.is_slower() && !verification.tolerance;
  return is_said ? QString("%1 %2.").arg(verdict, time)
                 : QString("%1 %2: %3.").arg(verdict, time, display(speed_label(verification)));
}

QString size_title(const QString& name, uint64_t before, uint64_t after) {
  return NoticeBar::tr("Saved %1: %2 → %3 (%4)")
      .arg(name, size_text(before), size_text(after), change_text(before, after));
}

struct SaveSummary {
  QString name;
  uint64_t before = 0;
  uint64_t after = 0;
  bool verified = false;
  QStringList verdicts;
  std::vector<const Pass*> lossy_passes;
  bool has_earlier_steps = false;
  bool has_given_inputs = false;
  QString spared;
};

Notice summary_notice(const SaveSummary& summary, std::span<const Outcome> outcomes,
                      const std::vector<std::string>& notes) {
  const WorkDone work = work_done(outcomes);
  const bool lossy = !summary.lossy_passes.empty();
  Notice notice{summary.verified ? Notice::Kind::success : Notice::Kind::warning,
                size_title(summary.name, summary.before, summary.after)};
  if (lossy) notice.title = NoticeBar::tr("%1, lossy").arg(notice.title);
  // What does not fit in the bar is cut from the end, and there may be many verdicts.
  const qsizetype first_verdicts = 2;
  notice.details << place_sentence(outcomes) << summary.verdicts.mid(0, first_verdicts);
  if (!summary.spared.isEmpty()) notice.details << summary.spared;
  QStringList how{work_sentence(work)};
  if (lossy) how.prepend(loss_sentence(summary.lossy_passes, summary.has_given_inputs));
  if (summary.has_earlier_steps) {
    how << NoticeBar::tr(
        "This counts from the file as it was opened, with the earlier steps in History.");
  }
  notice.details << how.join(' ') << summary.verdicts.mid(first_verdicts) << sentences(notes)
                 << work.notes;
  return notice;
}

/// One line if all are the same, or else one for each model, those that did not pass first.
QStringList verdict_lines(const Combination& combination, const commands::SaveResult& save) {
  if (save.verifications.empty())
    return {NoticeBar::tr("Not verified: verification is turned off.")};
  QSet<QString> distinct;
  std::multimap<int, QString> lines;
  for (size_t index = 0; const Verification& verification : save.verifications) {
    using Verdict = Verification::Verdict;
    const QString text = display(summarize(verification));
    distinct << text;
    lines.emplace(verification.verdict == Verdict::different      ? 0
                  : verification.verdict == Verdict::not_verified ? 1
                                                                  : 2,
                  file_name(combination.sources[index++]->origin().path) + ": " + text);
  }
  if (distinct.size() == 1) return distinct.values();
  const auto texts = std::views::values(lines);
  return {texts.begin(), texts.end()};
}

}  // namespace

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

Verification verdict_of(const commands::SaveResult& save) {
  return save.verification() ? *save.verification()
                             : Verification{.reason = "verification is turned off"};
}

Notice model_saved_notice(const History& history, const WritePlan& plan,
                          const commands::SaveResult& save) {
  Notice notice = saved_notice(plan.target, plan.total_bytes(), save.notes);
  if (history.fidelity() != Fidelity::lossy) return notice;
  const Verification verification = verdict_of(save);
  if (verification.verdict != Verification::Verdict::passed) notice.kind = Notice::Kind::warning;
  // After an edit by hand, such as the cut of a part, the passes are not all that saved bytes.
  if (!history.has_edits()) {
    notice.title = size_title(file_name(plan.target), history.opened()->origin().file_bytes(),
                              plan.total_bytes());
  }
  notice.title = NoticeBar::tr("%1, lossy").arg(notice.title);
  notice.details =
      QStringList{notice.details.front(), verdict_line(verification), display(spared_text(history)),
                  loss_sentence(history.lossy_passes(), ran_on_given_inputs(verification))} +
      notice.details.mid(1);
  return notice;
}

Notice refused_notice(const std::filesystem::path& path, const Verification& verification) {
  return {Notice::Kind::error,
          NoticeBar::tr("%1 was not saved").arg(file_name(path)),
          {display(summarize(verification)), NoticeBar::tr("Nothing was changed.")}};
}

Notice optimized_notice(const commands::OptimizeResult& result) {
  const History& history = result.history;
  const Outcome& outcome = result.outcome;
  const commands::SaveResult& save = result.save;
  return summary_notice({.name = file_name(outcome.plan.target),
                         .before = history.opened()->origin().file_bytes(),
                         .after = outcome.after.file_bytes,
                         .verified = verdict_of(save).verdict == Verification::Verdict::passed,
                         .verdicts = {verdict_line(verdict_of(save))},
                         .lossy_passes = history.lossy_passes(),
                         .has_earlier_steps = history.steps().size() > outcome.steps.size(),
                         .has_given_inputs = ran_on_given_inputs(verdict_of(save)),
                         .spared = display(spared_text(history, &outcome))},
                        {&outcome, 1}, save.notes);
}

Notice useless_copy_notice(const Outcome& outcome) {
  const uint64_t before = outcome.before.file_bytes;
  const uint64_t after = outcome.after.file_bytes;
  return {
      Notice::Kind::warning,
      NoticeBar::tr("No copy was written: it would save next to nothing"),
      {after < before
           ? NoticeBar::tr("With identical outputs, only %1 of %2 can be saved.")
                 .arg(size_text(before - after), size_text(before))
           : NoticeBar::tr("With identical outputs, all %1 are needed.").arg(size_text(before))}};
}

QString advice_sentence(const std::optional<commands::Advice>& advice) {
  if (!advice) return NoticeBar::tr("No other outcome makes it much smaller either.");
  const auto [before, after] = advice->price;
  return NoticeBar::tr("The next outcome that helps is “%1” (%2), at about %3 (%4).")
      .arg(goal_title(advice->goal), goal_summary(advice->goal), size_text(after),
           change_text(before, after));
}

Notice combined_notice(const Combination& combination, const commands::SaveResult& save) {
  const QStringList verdicts = verdict_lines(combination, save);
  if (!save.saved()) {
    const bool differs = save.status == commands::SaveResult::Status::different;
    return {Notice::Kind::error, NoticeBar::tr("Nothing was saved"),
            differs ? verdicts : sentences({save.failure})};
  }
  const std::vector<Outcome>& outcomes = combination.outcomes;
  const QString name = outcomes.size() == 1
                           ? file_name(outcomes.front().plan.target)
                           : NoticeBar::tr("%1 models").arg(count_text(outcomes.size()));
  const auto passed =
      std::ranges::count(save.verifications, Verification::Verdict::passed, &Verification::verdict);
  History all_steps;
  for (const Outcome& outcome : outcomes) all_steps = all_steps.after(outcome);
  return summary_notice(
      {name, combination.before.file_bytes, combination.after.file_bytes,
       passed == std::ssize(combination.sources), verdicts, all_steps.lossy_passes()},
      outcomes, save.notes);
}

}  // namespace tare::ui
