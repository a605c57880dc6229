#include <QCheckBox>
#include <QCoreApplication>
#include <QFormLayout>
#include <QLabel>

#include "core/commands/optimize.h"
#include "core/edits/hand_edits.h"
#include "core/pipeline/optimize.h"
#include "ui/common/text.h"
#include "ui/panels/edits/edit_dialog.h"
#include "ui/panels/edits/edit_dialogs.h"
#include "ui/panels/totals_table.h"

namespace tare::ui {
namespace {

Outcome pruned(const Snapshot& model, const std::filesystem::path& target, Progress& progress) {
  return run(commands::RemoveUnusedRequest{model, target}, progress).outcome;
}

class RemoveOutputDialog : public EditDialog {
  Q_DECLARE_TR_FUNCTIONS(RemoveOutputDialog)

 public:
  RemoveOutputDialog(QWidget* parent, Document& document, ValueId output)
      : EditDialog(parent, document, tr("Remove Output"), tr("Remove")),
        output_(output),
        target_(document.path()),
        pricing_(document.jobs()) {
    add_note(display(model().value(output).name), "heading");
    freed_ = add_note(tr("Finding what only this output needs…"), "");
    freed_->setObjectName("freed");
    form().addRow(totals_);
    prune_->setObjectName("prune");
    form().addRow(prune_);
    pricing_.start(
        [base = document.model(), output, target = target_](Progress& progress) {
          return pruned(remove_output(base, output).model, target, progress);
        },
        [this](const Outcome& outcome) { show_outcome(outcome); },
        [this](const JobFailure& failure) {
          for (QWidget* part : std::initializer_list<QWidget*>{freed_, totals_, prune_})
            part->hide();
          refuse(failure.message);
        });
  }

 private:
  void show_outcome(const Outcome& outcome) {
    const std::vector<Change>& changes = outcome.passes.front().changes;
    freed_->setText(changes.empty()
                        ? tr("The other outputs need everything, so prune would free nothing.")
                        : tr("After prune: %1.").arg(display(summarize(changes))));
    totals_->show_totals(outcome.before, outcome.after);
    prune_->setEnabled(!changes.empty());
    grow_to_fit();
  }

  HandEdit edit() const override {
    const bool prunes = prune_->isChecked();
    const QString label =
        prunes ? tr("Remove the output %1 and prune") : tr("Remove the output %1");
    return {label.arg(display(model().value(output_).name)),
            [output = output_, target = target_, prunes](const Snapshot& base, Progress& progress) {
              const Edit removal = remove_output(base, output);
              return prunes ? Edit{pruned(removal.model, target, progress).model} : removal;
            }};
  }

  ValueId output_;
  std::filesystem::path target_;
  Job pricing_;
  QLabel* freed_;
  TotalsTable* totals_ = new TotalsTable;
  QCheckBox* prune_ = new QCheckBox(tr("&Prune now"));
};

}  // namespace

void ask_to_remove_output(QWidget* parent, Document& document, ValueId output) {
  (new RemoveOutputDialog(parent, document, output))->open();
}

}  // namespace tare::ui
