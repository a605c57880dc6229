#include "ui/panels/recipe_actions.h"

#include <QClipboard>
#include <QGuiApplication>

#include "core/pipeline/command_text.h"
#include "core/pipeline/recipe_file.h"
#include "ui/common/question.h"
#include "ui/common/text.h"
#include "ui/document/pass_text.h"
#include "ui/panels/failure_notice.h"

namespace tare::ui {
namespace {

FileQuestion recipe_question(const QString& title, const std::filesystem::path& start) {
  return {title, from_path(start), RecipeActions::tr("Recipes (*.json)"), "json"};
}

}  // namespace

RecipeActions::RecipeActions(QWidget* parent, Document& document, Optimizer& optimizer)
    : QObject(parent),
      document_(document),
      optimizer_(optimizer),
      actions_(parent),
      save_job_(document.jobs(), tr("Saving the recipe")),
      load_job_(document.jobs(), tr("Loading the recipe")) {
  const auto is_open = [this] { return document_.model() != nullptr; };
  const auto ask_and_save = [this, parent] {
    const auto suggestion =
        std::filesystem::path(document_.path()).replace_extension("recipe.json");
    ask_file_to_save(parent, recipe_question(tr("Save the Recipe"), suggestion),
                     [this](const QString& path) { save(to_path(path)); });
  };
  const auto ask_and_load = [this, parent] {
    ask_file_to_open(parent, recipe_question(tr("Load a Recipe"), document_.path().parent_path()),
                     [this](const QString& path) { load(to_path(path)); });
  };
  listed_ = {actions_.add({.name = "save_recipe",
                           .text = tr("Save &Recipe…"),
                           .icon = "export",
                           .hint = tr("Write the passes, options and kept names to a file"),
                           .enabled = is_open,
                           .run = ask_and_save}),
             actions_.add({.name = "load_recipe",
                           .text = tr("&Load Recipe…"),
                           .icon = "import",
                           .hint = tr("Take the passes, options and kept names from a file"),
                           .enabled = is_open,
                           .run = ask_and_load}),
             actions_.add({.name = "copy_command",
                           .text = tr("Cop&y Command"),
                           .icon = "copy",
                           .hint = tr("Copy the command line that does what Optimize & Save would"),
                           .enabled = is_open,
                           .run = [this] { copy_command(); }})};
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) load_job_.drop();
    actions_.refresh();
  });
}

void RecipeActions::save(const std::filesystem::path& path) {
  if (!document_.model()) return;
  save_job_.start(
      [path, recipe = optimizer_.recipe(), model = document_.model()](Progress& progress) {
        write_recipe(path, recipe, *model, progress);
        return path;
      },
      [this](const std::filesystem::path& written) {
        emit noticed({Notice::Kind::success,
                      tr("Saved the recipe as %1").arg(file_name(written)),
                      {tr("Load Recipe replays it on any model, and so does "
                          "tare optimize --recipe.")}});
      },
      report(tr("%1 was not written").arg(file_name(path))));
}

void RecipeActions::load(const std::filesystem::path& path) {
  if (!document_.model()) return;
  load_job_.start(
      [path, model = document_.model()](Progress& /*progress*/) {
        const Recipe recipe = read_recipe(path);
        return std::pair(recipe, unmatched(recipe.keep, *model).globs);
      },
      [this, path](const std::pair<Recipe, std::vector<std::string>>& read) {
        adopt(path, read.first, read.second);
      },
      report(tr("%1 was not loaded").arg(file_name(path))));
}

void RecipeActions::adopt(const std::filesystem::path& path, Recipe recipe,
                          const std::vector<std::string>& unmatched) {
  Notice notice{Notice::Kind::success, tr("Loaded the recipe %1").arg(file_name(path))};
  QStringList lossy;
  for (const Pass* pass : recipe.passes) {
    if (pass->fidelity == Fidelity::lossy) lossy << display(pass->name);
  }
  if (!lossy.empty()) notice.details << tr("It is lossy: it runs %1.").arg(lossy.join(", "));
  if (!unmatched.empty()) {
    notice.details << counted_text(unmatched.size(),
                                   tr("%1 name that it keeps is not in this model: %2"),
                                   tr("%1 names that it keeps are not in this model, such as %2"))
                          .arg(display(unmatched.front()));
  }
  if (!notice.details.empty()) notice.kind = Notice::Kind::warning;
  notice.details << tr("Nothing changes until you apply or save.");
  optimizer_.set_recipe(std::move(recipe));
  emit noticed(notice);
}

void RecipeActions::copy_command() {
  const Model& model = *document_.model();
  const std::string command = command_text(optimizer_.recipe(), model, optimizer_.target(),
                                           optimizer_.storage(), optimizer_.inputs().words(model));
  QGuiApplication::clipboard()->setText(QString::fromStdString(command));
  constexpr qsizetype longest_shown = 300;
  const QString shown = display(command);
  Notice notice{
      Notice::Kind::success,
      optimizer_.is_lossy() ? tr("Copied the command, which is lossy") : tr("Copied the command"),
      {shown.size() > longest_shown ? shown.left(longest_shown) + u'…' : shown}};
  if (!model.is_as_read()) {
    notice.kind = Notice::Kind::warning;
    notice.details << tr("It starts from %1 on disk, and does not repeat the steps in History.")
                          .arg(file_name(model.origin().path));
  }
  emit noticed(notice);
}

JobFailed RecipeActions::report(const QString& title) {
  return [this, title](const JobFailure& failure) { emit noticed(failure_notice(title, failure)); };
}

}  // namespace tare::ui
