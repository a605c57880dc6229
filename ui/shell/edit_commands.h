// The actions for hand edits. Each works on the document's selection.
#pragma once

#include <QObject>

#include "ui/common/actions.h"
#include "ui/models/inspection/properties.h"
#include "ui/panels/edits/edit_dialog.h"
#include "ui/shell/file_commands.h"

class QMenu;

namespace tare::ui {

class EditCommands : public QObject {
  Q_OBJECT

 public:
  EditCommands(QWidget* window, Document& document, ActionSet& actions, FileCommands& files,
               NoticeBar& notices);

  /// All of them, for the menu bar.
  void add_to(QMenu* menu) const;
  /// Del then bypasses a node only while `graph` has the keyboard, and not from a list or a field.
  void limit_delete_key_to(QWidget* graph) const;
  /// A menu of only those that fit the selection when it opens.
  QMenu* selection_menu() const { return selection_menu_; }
  /// Opens the edit of an inspector's row, unless the selection no longer has it.
  void request(const EditRequest& request);

 private:
  void add_node_actions();
  void add_interface_actions();
  void add_weight_actions();
  void add_model_actions();
  void add_for_selection(ActionSpec spec);
  void fill_selection_menu();

  bool can_edit() const;
  /// These are empty or null unless such a thing is selected.
  NodeId node() const;
  ValueId value() const;
  /// The selected value, or else the selected node's first output.
  ValueId result() const;
  TensorPtr numbers() const;
  bool is_model_output() const;
  bool can_open(EditRequest::Kind kind) const;
  QString selected_name() const;

  void run(const HandEdit& edit);
  void bypass();
  void make_output();
  void ask_to_replace_weight();
  void ask_to_export_weight();
  void export_weight(const TensorPtr& tensor, const std::filesystem::path& path);

  QWidget* window_;
  Document& document_;
  ActionSet& actions_;
  FileCommands& files_;
  NoticeBar& notices_;
  Job edit_job_;
  Job export_job_;
  QList<QAction*> selection_actions_;
  QList<QAction*> model_actions_;
  QMenu* selection_menu_;
  QAction* bypass_ = nullptr;
};

}  // namespace tare::ui
