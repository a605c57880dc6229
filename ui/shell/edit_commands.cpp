#include "ui/shell/edit_commands.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QRegularExpression>

#include "core/edits/hand_edits.h"
#include "core/io/arrays/npy.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"
#include "ui/common/text.h"
#include "ui/models/inspection/inspection.h"
#include "ui/panels/edits/edit_dialogs.h"
#include "ui/panels/failure_notice.h"
#include "ui/shell/notices.h"

namespace tare::ui {
namespace {

FileQuestion array_question(const QString& title, const std::filesystem::path& start) {
  return {title, from_path(start), EditCommands::tr("NumPy arrays (*.npy)"), "npy"};
}

/// A weight's name may hold slashes, or anything else.
std::filesystem::path array_file_name(const std::string& weight) {
  static const QRegularExpression unsafe(R"(^\W+|[^\w.-]+)");
  return to_path(QString::fromStdString(weight).replace(unsafe, "_").right(120) + ".npy");
}

}  // namespace

EditCommands::EditCommands(QWidget* window, Document& document, ActionSet& actions,
                           FileCommands& files, NoticeBar& notices)
    : window_(window),
      document_(document),
      actions_(actions),
      files_(files),
      notices_(notices),
      edit_job_(document.jobs(), tr("Checking the edit")),
      export_job_(document.jobs(), tr("Exporting the weight")),
      selection_menu_(new QMenu(window)) {
  add_node_actions();
  add_interface_actions();
  add_weight_actions();
  add_model_actions();
  connect(selection_menu_, &QMenu::aboutToShow, this, &EditCommands::fill_selection_menu);
}

void EditCommands::add_to(QMenu* menu) const {
  menu->addActions(selection_actions_);
  menu->addSeparator();
  menu->addActions(model_actions_);
}

void EditCommands::limit_delete_key_to(QWidget* graph) const {
  window_->removeAction(bypass_);
  graph->addAction(bypass_);
  bypass_->setShortcutContext(Qt::WidgetShortcut);
}

void EditCommands::request(const EditRequest& request) {
  if (!can_open(request.kind)) return;
  using Kind = EditRequest::Kind;
  if (request.kind == Kind::name) ask_to_rename(window_, document_, document_.selection());
  if (request.kind == Kind::attribute) ask_for_attribute(window_, document_, node(), request.key);
  if (request.kind == Kind::shape) ask_for_input_shape(window_, document_, value());
  if (request.kind == Kind::metadata) ask_for_metadata(window_, document_);
}

void EditCommands::add_node_actions() {
  add_for_selection({.name = "copy_name",
                     .text = tr("&Copy Name"),
                     .icon = "copy",
                     .keys = {QKeySequence::Copy},
                     .hint = tr("Copy the name of the selected node or value"),
                     .enabled = [this] { return node() || value(); },
                     .run = [this] { QApplication::clipboard()->setText(selected_name()); }});
  add_for_selection({.name = "rename",
                     .text = tr("Re&name…"),
                     .icon = "edit",
                     .keys = {Qt::Key_F2},
                     .hint = tr("Rename the selected node or value"),
                     .enabled = [this] { return can_open(EditRequest::Kind::name); },
                     .run = [this] { request({EditRequest::Kind::name}); }});
  add_for_selection({.name = "edit_attribute",
                     .text = tr("Edit &Attribute…"),
                     .hint = tr("Change an attribute of the selected node"),
                     .enabled = [this] { return can_open(EditRequest::Kind::attribute); },
                     .run = [this] { request({EditRequest::Kind::attribute}); }});
  add_for_selection({.name = "bypass",
                     .text = tr("&Bypass Node"),
                     .keys = {Qt::Key_Delete},
                     .hint = tr("Remove the node, and connect its readers to its input"),
                     .enabled = [this] { return can_edit() && node(); },
                     .run = [this] { bypass(); }});
  bypass_ = selection_actions_.back();
}

void EditCommands::add_interface_actions() {
  add_for_selection({.name = "set_shape",
                     .text = tr("Set Input &Shape…"),
                     .hint = tr("Fix or free the dimensions of the selected input"),
                     .enabled = [this] { return can_open(EditRequest::Kind::shape); },
                     .run = [this] { request({EditRequest::Kind::shape}); }});
  add_for_selection({.name = "make_output",
                     .text = tr("Make &Output"),
                     .hint = tr("Make the selected value an output of the model"),
                     .enabled = [this] { return can_edit() && result() && !is_model_output(); },
                     .run = [this] { make_output(); }});
  add_for_selection({.name = "remove_output",
                     .text = tr("Remo&ve Output…"),
                     .hint = tr("Remove the selected output from the model"),
                     .enabled = [this] { return can_edit() && is_model_output(); },
                     .run = [this] { ask_to_remove_output(window_, document_, result()); }});
}

void EditCommands::add_weight_actions() {
  add_for_selection({.name = "replace_weight",
                     .text = tr("Replace &Weight…"),
                     .icon = "import",
                     .hint = tr("Take the selected weight's values from an .npy file"),
                     .enabled = [this] { return can_edit() && numbers(); },
                     .run = [this] { ask_to_replace_weight(); }});
  add_for_selection({.name = "export_weight",
                     .text = tr("E&xport Weight…"),
                     .icon = "export",
                     .hint = tr("Write the selected weight as an .npy file"),
                     .enabled = [this] { return numbers() && !export_job_.running(); },
                     .run = [this] { ask_to_export_weight(); }});
}

void EditCommands::add_model_actions() {
  model_actions_ << actions_.add({.name = "edit_metadata",
                                  .text = tr("Model &Metadata…"),
                                  .hint = tr("Edit the producer, description and properties"),
                                  .enabled = [this] { return can_edit(); },
                                  .run = [this] { request({EditRequest::Kind::metadata}); }});
  const auto save_part = [this](const Snapshot& part) { files_.ask_and_save_part(part); };
  model_actions_ << actions_.add(
      {.name = "extract",
       .text = tr("&Extract Part…"),
       .hint = tr("Save the part between chosen values as a new model"),
       .enabled = [this] { return files_.can_save(); },
       .run = [this, save_part] { ask_to_extract(window_, document_, save_part); }});
}

void EditCommands::add_for_selection(ActionSpec spec) {
  selection_actions_ << actions_.add(std::move(spec));
}

void EditCommands::fill_selection_menu() {
  selection_menu_->clear();
  for (QAction* action : selection_actions_) {
    if (action->isEnabled()) selection_menu_->addAction(action);
  }
  selection_menu_->addSeparator();
  selection_menu_->addActions(node() || value() ? model_actions_.last(1) : model_actions_);
}

bool EditCommands::can_edit() const {
  return document_.model() && !document_.model()->origin().data_missing && !edit_job_.running();
}

NodeId EditCommands::node() const {
  const auto* selected = std::get_if<NodeId>(&document_.selection());
  return selected ? *selected : NodeId();
}

ValueId EditCommands::value() const {
  const auto* selected = std::get_if<ValueId>(&document_.selection());
  return selected ? *selected : ValueId();
}

ValueId EditCommands::result() const {
  return document_.model() ? result_of(*document_.model(), document_.selection()) : ValueId();
}

TensorPtr EditCommands::numbers() const {
  const TensorPtr tensor = result() ? stored_tensor(*document_.model(), result()) : nullptr;
  return tensor && is_numeric(*tensor) ? tensor : nullptr;
}

bool EditCommands::is_model_output() const {
  if (!result()) return false;
  const Value& selected = document_.model()->value(result());
  return selected.graph == main_graph && selected.is_output();
}

bool EditCommands::can_open(EditRequest::Kind kind) const {
  if (!can_edit()) return false;
  using Kind = EditRequest::Kind;
  const Model& model = *document_.model();
  if (kind == Kind::name) return node() || value();
  if (kind == Kind::attribute) return node() && !editable_attributes(model, node()).empty();
  if (kind == Kind::shape) return value() && has_editable_shape(model, value());
  return kind == Kind::metadata;
}

QString EditCommands::selected_name() const {
  const Model& model = *document_.model();
  return QString::fromStdString(node() ? node_label(model, node()) : model.value(value()).name);
}

void EditCommands::run(const HandEdit& edit) {
  const Snapshot base = document_.model();
  const QString refused = tr("Not done: %1").arg(edit.label);
  edit_job_.start([run = edit.run, base](Progress& progress) { return run(base, progress); },
                  [this, base, label = edit.label, refused](const Edit& edited) {
                    if (document_.model() == base) {
                      document_.apply(edited.model, label);
                    } else {
                      notices_.post(failure_notice(refused, {tr("The model changed meanwhile.")}));
                    }
                  },
                  [this, refused](const JobFailure& failure) {
                    notices_.post(failure_notice(refused, failure));
                  });
}

void EditCommands::bypass() {
  run({tr("Bypass %1").arg(display(node_label(*document_.model(), node()))),
       [id = node()](const Snapshot& base, Progress& progress) {
         return bypass_node(base, id, progress);
       }});
}

void EditCommands::make_output() {
  run({tr("Make %1 an output").arg(display(document_.model()->value(result()).name)),
       [id = result()](const Snapshot& base, Progress& progress) {
         return add_output(base, id, progress);
       }});
}

void EditCommands::ask_to_replace_weight() {
  ask_file_to_open(window_,
                   array_question(tr("Replace the Weight"), document_.path().parent_path()),
                   [this, model = document_.model(), id = result()](const QString& file) {
                     if (document_.model() != model) return;
                     run({tr("Replace %1").arg(display(model->value(id).name)),
                          [id, path = to_path(file)](const Snapshot& base, Progress&) {
                            return replace_weight(base, id, path);
                          }});
                   });
}

void EditCommands::ask_to_export_weight() {
  const std::filesystem::path suggestion =
      document_.path().parent_path() / array_file_name(document_.model()->value(result()).name);
  ask_file_to_save(
      window_, array_question(tr("Export the Weight"), suggestion),
      [this, tensor = numbers()](const QString& file) { export_weight(tensor, to_path(file)); });
}

void EditCommands::export_weight(const TensorPtr& tensor, const std::filesystem::path& path) {
  export_job_.start(
      [tensor, path](Progress& progress) {
        write_npy(tensor, path, progress);
        return saved_notice(path, std::filesystem::file_size(path), {});
      },
      [this](const Notice& notice) { notices_.post(notice); },
      [this, path](const JobFailure& failure) {
        notices_.post(failure_notice(tr("%1 was not saved").arg(file_name(path)), failure));
      });
}

}  // namespace tare::ui
