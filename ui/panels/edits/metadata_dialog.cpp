#include <QCoreApplication>
#include <QFormLayout>
#include <QHeaderView>
#include <QPlainTextEdit>
#include <QStyledItemDelegate>
#include <QTableWidget>

#include "core/edits/hand_edits.h"
#include "ui/common/widgets.h"
#include "ui/panels/edits/edit_dialog.h"
#include "ui/panels/edits/edit_dialogs.h"

namespace tare::ui {
namespace {

/// The usual editor cuts a long value short, and models keep whole vocabularies in theirs.
class UnlimitedTextDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem&,
                        const QModelIndex&) const override {
    auto* field = new QLineEdit(parent);
    field->setMaxLength(INT_MAX);
    return field;
  }

  QString displayText(const QVariant& value, const QLocale&) const override {
    return value.toString().left(300).simplified();
  }
};

class MetadataDialog : public EditDialog {
  Q_DECLARE_TR_FUNCTIONS(MetadataDialog)

 public:
  MetadataDialog(QWidget* parent, Document& document)
      : EditDialog(parent, document, tr("Model Metadata"), tr("Set")),
        original_(model_metadata(model())),
        producer_(add_field(tr("&Producer"), original_.producer_name, "producer")),
        version_(add_field(tr("Producer &version"), original_.producer_version, "version")) {
    doc_->setPlainText(QString::fromStdString(original_.doc));
    doc_->setTabChangesFocus(true);
    doc_->setFixedHeight(5 * fontMetrics().height());
    form().addRow(tr("&Description"), doc_);
    form().addRow(tr("Properties"), make_table());
    for (const auto& [key, value] : original_.properties) add_row(key, value);
  }

  void accept() override {
    // Leaving a cell stores what is being typed there, also where a button takes no focus.
    table_->setCurrentItem(nullptr);
    EditDialog::accept();
  }

 private:
  QLayout* make_table() {
    table_->setObjectName("properties");
    table_->setAccessibleName(tr("Properties"));
    table_->setHorizontalHeaderLabels({tr("Key"), tr("Value")});
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    table_->verticalHeader()->hide();
    table_->setItemDelegate(new UnlimitedTextDelegate(table_));
    table_->setTabKeyNavigation(false);

    QToolButton* add = make_icon_button("add", tr("Add a property"));
    add->setObjectName("add_property");
    connect(add, &QToolButton::clicked, this, [this] {
      add_row({}, {});
      table_->setCurrentCell(table_->rowCount() - 1, 0);
      table_->editItem(table_->currentItem());
    });
    QToolButton* remove = make_icon_button("remove", tr("Remove the selected property"));
    connect(remove, &QToolButton::clicked, this,
            [this] { table_->removeRow(table_->currentRow()); });

    QHBoxLayout* buttons = make_row();
    buttons->addWidget(add);
    buttons->addWidget(remove);
    buttons->addStretch();
    QVBoxLayout* column = make_column(nullptr, {}, 2);
    column->addWidget(table_);
    column->addLayout(buttons);
    return column;
  }

  void add_row(const std::string& key, const std::string& value) {
    const int row = table_->rowCount();
    table_->insertRow(row);
    for (int column = 0; const std::string* text : {&key, &value}) {
      auto* item = new QTableWidgetItem(QString::fromStdString(*text));
      item->setData(Qt::UserRole, QByteArray::fromStdString(*text));
      table_->setItem(row, column++, item);
    }
  }

  std::string cell_text(int row, int column) const {
    const QTableWidgetItem* item = table_->item(row, column);
    return typed(item->text(), item->data(Qt::UserRole).toByteArray().toStdString());
  }

  HandEdit edit() const override {
    ModelMetadata metadata{
        typed(producer_->text(), original_.producer_name),
        typed(version_->text(), original_.producer_version),
        doc_->document()->isModified() ? doc_->toPlainText().toStdString() : original_.doc};
    for (int row = 0; row < table_->rowCount(); ++row) {
      std::pair property(cell_text(row, 0), cell_text(row, 1));
      if (property.first.empty() && property.second.empty()) continue;
      metadata.properties.push_back(std::move(property));
    }
    return {tr("Edit the model's metadata"), [metadata](const Snapshot& base, Progress&) {
              return set_model_metadata(base, metadata);
            }};
  }

  ModelMetadata original_;
  QLineEdit* producer_;
  QLineEdit* version_;
  QPlainTextEdit* doc_ = new QPlainTextEdit;
  QTableWidget* table_ = new QTableWidget(0, 2);
};

}  // namespace

void ask_for_metadata(QWidget* parent, Document& document) {
  (new MetadataDialog(parent, document))->open();
}

}  // namespace tare::ui
