#include <QCoreApplication>
#include <QFormLayout>

#include "core/edits/extract.h"
#include "ui/common/row_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/value_choice_model.h"
#include "ui/panels/edits/edit_dialog.h"
#include "ui/panels/edits/edit_dialogs.h"

namespace tare::ui {
namespace {

class ExtractDialog : public EditDialog {
  Q_DECLARE_TR_FUNCTIONS(ExtractDialog)

 public:
  ExtractDialog(QWidget* parent, Document& document, std::function<void(const Snapshot&)> extracted)
      : EditDialog(parent, document, tr("Extract Part"), tr("Save As…")),
        extracted_(std::move(extracted)),
        inputs_(new ValueChoiceModel({document.model(), document.types()}, this)),
        outputs_(new ValueChoiceModel({document.model(), document.types()}, this)) {
    add_note(
        tr("The nodes that compute the ticked outputs from the ticked inputs become a new "
           "model. The open model stays as it is."));
    const ValueId selected = result_of(model(), document.selection());
    const bool is_input = selected && model().value(selected).is_input;
    QHBoxLayout* lists = make_row(nullptr, {}, 14);
    lists->addLayout(make_list(inputs_, tr("Inputs"), "inputs", is_input ? selected : ValueId()),
                     1);
    lists->addLayout(make_list(outputs_, tr("Outputs"), "outputs", is_input ? ValueId() : selected),
                     1);
    form().addRow(lists);
    resize(124 * fontMetrics().horizontalAdvance('0'), 34 * fontMetrics().height());
  }

 private:
  static QLayout* make_list(ValueChoiceModel* values, const QString& title, const char* name,
                            ValueId first) {
    QLineEdit* filter = make_filter(tr("Filter by name"));
    connect(filter, &QLineEdit::textChanged, values, &ValueChoiceModel::set_filter);
    auto* view = new RowView(values, title);
    view->setObjectName(name);
    view->watch_filter(filter);
    view->setRootIsDecorated(false);
    view->setHeaderHidden(true);
    view->set_column_widths({0, 22});

    QLabel* count = make_label(tr("the model's own"), "muted");
    connect(values, &QAbstractItemModel::dataChanged, count, [values, count] {
      const size_t ticked = values->chosen().size();
      count->setText(ticked == 0 ? tr("the model's own") : tr("%1 ticked").arg(count_text(ticked)));
    });
    view->setCurrentIndex(values->choose(first));

    QHBoxLayout* heading = make_row(nullptr, {}, 8);
    heading->addWidget(make_label(title, "heading"));
    heading->addWidget(count, 1);
    QVBoxLayout* column = make_column(nullptr, {}, 6);
    column->addLayout(heading);
    column->addWidget(filter);
    column->addWidget(view, 1);
    return column;
  }

  HandEdit edit() const override {
    return {{},
            [inputs = inputs_->chosen(), outputs = outputs_->chosen()](const Snapshot& base,
                                                                       Progress& progress) {
              return extract(base, inputs, outputs, progress);
            }};
  }

  void adopt(const Snapshot& part, const QString&) override { extracted_(part); }

  std::function<void(const Snapshot&)> extracted_;
  ValueChoiceModel* inputs_;
  ValueChoiceModel* outputs_;
};

}  // namespace

void ask_to_extract(QWidget* parent, Document& document,
                    std::function<void(const Snapshot&)> extracted) {
  (new ExtractDialog(parent, document, std::move(extracted)))->open();
}

}  // namespace tare::ui
