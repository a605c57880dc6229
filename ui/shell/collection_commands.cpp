#include "ui/shell/collection_commands.h"

#include <QAction>
#include <QGuiApplication>

#include "core/io/write/destination.h"
#include "ui/common/text.h"
#include "ui/panels/collection/collection_page.h"
#include "ui/panels/collection/folder_dialog.h"
#include "ui/panels/failure_notice.h"
#include "ui/shell/notices.h"

namespace tare::ui {

CollectionCommands::CollectionCommands(QWidget* window, Document& document, ActionSet& actions,
                                       FileCommands& files, RecentFiles& recent, NoticeBar& notices)
    : window_(window),
      document_(document),
      files_(files),
      recent_(recent),
      notices_(notices),
      collection_(document.jobs()),
      combiner_(document.jobs(), collection_),
      list_job_(document.jobs(), tr("Listing the models")),
      reload_job_(document.jobs(), tr("Listing the models")) {
  add_actions(actions);
  page_ = new CollectionPage(collection_, combiner_, combine_actions_.back(), optimize_all_);
  connect(page_, &CollectionPage::open_requested, this, &CollectionCommands::open_requested);
  connect(page_, &CollectionPage::target_requested, this, &CollectionCommands::ask_for_target);
  connect(&combiner_, &Combiner::changed, this, &CollectionCommands::changed);
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) follow_document();
  });
  // The user may be back from exporting the models again.
  connect(qApp, &QGuiApplication::applicationStateChanged, this,
          [this](Qt::ApplicationState state) {
            if (state == Qt::ApplicationActive && is_shown() && !files_.saving()) reload(false);
          });
}

void CollectionCommands::add_actions(ActionSet& actions) {
  back_ = actions.add({.name = "back_to_list",
                       .text = tr("&Back to the List"),
                       .icon = "back",
                       .keys = {tr("Ctrl+L")},
                       .hint = tr("Close the model, and show the list that it was opened from"),
                       .enabled = [this] { return listing() && document_.model(); },
                       .run = [this] { files_.close(); }});
  back_->setIconText(tr("Models"));

  optimize_all_ =
      actions.add({.name = "optimize_all",
                   .text = tr("Optimize &Each Model…"),
                   .hint = tr("Optimize and verify the ticked models, or write their variants"),
                   .enabled = [this] { return can_optimize_all(); },
                   .run = [this] { optimize_all(); }});

  const auto preview = [this](Combiner::Kind kind) {
    return [this, kind] {
      combiner_.set_kind(kind);
      page_->show_preview();
    };
  };
  combine_actions_ = {
      actions.add({.name = "merge_decoders",
                   .text = tr("Merge &Decoders"),
                   .icon = "merge",
                   .hint = tr("Preview two listed decoders as one model"),
                   .enabled = [this] { return is_shown(); },
                   .run = preview(Combiner::Kind::merge)}),
      actions.add({.name = "share_weights",
                   .text = tr("Share &Weights"),
                   .icon = "layers",
                   .hint = tr("Preview the listed models with one data file"),
                   .enabled = [this] { return is_shown(); },
                   .run = preview(Combiner::Kind::share)}),
      actions.add(
          {.name = "save_combined",
           .text = tr("Save Merged or S&hared Models"),
           .keys = {tr("Ctrl+Shift+M")},
           .hint = tr("Write the files of the preview"),
           .enabled = [this] { return is_shown() && combiner_.ready() && !files_.saving(); },
           .run = [this] { confirm_and_save(); }})};
}

void CollectionCommands::open(const std::vector<std::filesystem::path>& paths) {
  notices_.hide();
  files_.stop_opening();
  list_job_.start([paths](Progress& progress) { return list_models(paths, nullptr, progress); },
                  [this](const ListingPtr& found) {
                    files_.when_safe_to_drop([this, found] { adopt(found); });
                  },
                  [this](const JobFailure& failure) {
                    if (failure.cancelled) return;
                    notices_.post(failure_notice(tr("Could not list the models"), failure));
                  });
}

void CollectionCommands::adopt(const ListingPtr& found) {
  reload_job_.drop();
  combiner_.forget_choices();
  collection_.show(found);
  if (found->paths.size() == 1) recent_.add(from_path(found->folder));
  if (document_.model()) document_.open(nullptr);
  page_->setFocus();
}

void CollectionCommands::reload(bool always) {
  if (!listing()) return;
  reload_job_.start(
      [earlier = listing()](Progress& progress) {
        return list_models(earlier->paths, earlier.get(), progress);
      },
      [this, always](const ListingPtr& found) {
        if (always || found->models != listing()->models) collection_.update(found);
      },
      [this](const JobFailure& failure) {
        if (failure.cancelled) return;
        close();
        notices_.post(failure_notice(tr("Could not list the models"), failure));
      });
}

void CollectionCommands::close() {
  reload_job_.drop();
  combiner_.forget_choices();
  collection_.show(nullptr);
}

void CollectionCommands::follow_document() {
  if (!listing()) return;
  // The model may have been saved meanwhile.
  if (!document_.model()) return reload(false);
  std::error_code ignored;
  if (!listing()->find(document_.path()) &&
      !equivalent(document_.path().parent_path(), listing()->folder, ignored)) {
    close();
  }
}

bool CollectionCommands::can_optimize_all() const {
  return is_shown() && !files_.saving() && !collection_.ticked_models().empty();
}

void CollectionCommands::optimize_all() {
  std::vector<std::filesystem::path> paths;
  for (const ListedModel& listed : listing()->models) {
    // One that cannot be read has no tick, and its row says why it has no result.
    if (collection_.is_ticked(listed) || !listed.model) paths.push_back(listed.path);
  }
  auto* dialog = new FolderDialog(window_, document_.jobs(), paths);
  connect(dialog, &QDialog::finished, this, [this] { reload(false); });
  dialog->open();
}

void CollectionCommands::ask_for_target() {
  const auto choose = [this](const QString& path) { combiner_.set_target(to_path(path)); };
  if (combiner_.kind() == Combiner::Kind::merge) {
    ask_file_to_save(
        window_, model_file_question(tr("Save the Merged Model As"), combiner_.target()), choose);
  } else {
    ask_folder(window_, {tr("Save the Models In"), from_path(listing()->folder)}, choose);
  }
}

void CollectionCommands::confirm_and_save() {
  const CombinationPtr combination = combiner_.preview();
  if (const auto source = source_at_risk(*combination)) {
    return ask_to_replace_source(
        window_, *source, VerifySession::runs_on_save(), [this] { ask_for_target(); },
        [this, combination] { save(combination, commands::Overwrite::yes); });
  }
  QStringList replaced;
  for (const ListedFile& file : combination->files) {
    if (entry_exists(combination->folder() / file.name)) replaced << display(file.name);
  }
  if (replaced.isEmpty()) return save(combination);
  constexpr qsizetype most_named = 8;
  const QString question = replaced.size() == 1
                               ? tr("Replace %1?").arg(replaced.front())
                               : tr("Replace %1 files?").arg(count_text(replaced.size()));
  ask(window_, question,
      tr("%1 already holds:\n%2")
          .arg(display(combination->folder().string()), replaced.mid(0, most_named).join('\n')),
      {{tr("&Replace"), QMessageBox::AcceptRole, [this, combination] { save(combination); }}});
}

void CollectionCommands::save(const CombinationPtr& combination, commands::Overwrite overwrite) {
  const bool merges = combination->kind == Combination::Kind::merge;
  const std::filesystem::path target =
      merges ? combination->outcomes.front().plan.target : combination->folder();
  files_.save_others(
      target,
      [combination, overwrite](const VerifyOptions* verification, Progress& progress) {
        commands::SaveCombinationRequest request{*combination, {.overwrite = overwrite}};
        if (verification != nullptr) {
          request.options.verify = commands::Verify::always;
          request.options.verification = *verification;
        }
        return combined_notice(*combination, run(request, progress));
      },
      [this, merges, target](Notice notice) {
        if (notice.kind != Notice::Kind::error) {
          notice.offer = merges ? tr("Open the Model") : tr("Open the Folder");
          notice.accept = [this, target] { emit open_requested(from_path(target)); };
          recent_.add(from_path(target));
          reload();
        }
        notices_.post(notice);
      });
}

}  // namespace tare::ui
