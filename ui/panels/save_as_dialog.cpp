#include "ui/panels/save_as_dialog.h"

#include <QButtonGroup>
#include <QDialog>
#include <QDialogButtonBox>
#include <QDir>
#include <QLineEdit>
#include <QRadioButton>
#include <QToolButton>

#include "core/base/error.h"
#include "core/io/write/destination.h"
#include "core/io/write/storage.h"
#include "ui/common/question.h"
#include "ui/common/row_view.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/planned_files_model.h"

namespace tare::ui {
namespace {

struct SaveListing {
  std::vector<FileToWrite> files;
  uint64_t bytes = 0;
  std::vector<std::string> notes;
  /// Data files of the model that is replaced.
  std::vector<std::string> removed;
};

SaveListing list_save(const Snapshot& model, const std::filesystem::path& path,
                      const WriteOptions& options, Progress& progress) {
  const WritePlan plan = plan_write(model, path, options);
  Destination destination({&plan, 1}, progress);
  destination.check();
  SaveListing listing{
      .bytes = plan.total_bytes(), .notes = plan.notes, .removed = destination.old_data().needless};
  for (const ListedFile& file : list_files(plan))
    listing.files.push_back({file.name, file.bytes, entry_exists(path.parent_path() / file.name)});
  return listing;
}

class SaveAsDialog : public QDialog {
  Q_DECLARE_TR_FUNCTIONS(SaveAsDialog)

 public:
  SaveAsDialog(QWidget* parent, Document& document, const WriteOptions& current, SaveChosen chosen)
      : QDialog(parent),
        model_(document.model()),
        start_(document.path()),
        chosen_(std::move(chosen)),
        job_(document.jobs()) {
    setObjectName("save_as_dialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Save the Model As"));
    QVBoxLayout* column = make_column(this, {16, 16, 16, 14}, 10);
    column->addLayout(make_path_row());
    column->addLayout(make_storage(current));
    column->addWidget(make_files(), 1);
    column->addWidget(summary_);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    column->addWidget(buttons);
    save_ = buttons->addButton(tr("Save"), QDialogButtonBox::AcceptRole);
    save_->setDefault(true);
    resize(84 * fontMetrics().horizontalAdvance('0'), 27 * fontMetrics().height());

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(path_, &QLineEdit::textChanged, this, &SaveAsDialog::plan);
    connect(part_size_, &QLineEdit::textChanged, this, &SaveAsDialog::plan);
    connect(storage_, &QButtonGroup::idToggled, this, &SaveAsDialog::plan);
    connect(&document, &Document::model_changed, this, &QDialog::reject);
    plan();
  }

  void accept() override {
    accept_when_planned_ = job_.running();
    if (accept_when_planned_ || files_->files().empty()) return;
    const auto replaced = std::ranges::find(files_->files(), true, &FileToWrite::replaces);
    if (replaced == files_->files().end()) return finish();
    ask(this, tr("Replace %1?").arg(display(replaced->name)),
        counted_text(std::ranges::count(files_->files(), true, &FileToWrite::replaces),
                     tr("%1 file of this save exists already."),
                     tr("%1 files of this save exist already.")),
        {{tr("&Replace"), QMessageBox::AcceptRole, [this] { finish(); }}});
  }

  void done(int result) override {
    job_.drop();
    QDialog::done(result);
  }

 private:
  enum Storage : uint8_t { keep, embed, one_file, split };

  QLayout* make_path_row() {
    path_->setObjectName("save_path");
    path_->setAccessibleName(tr("File to save"));
    path_->setText(from_path(start_));
    const QString stem = from_path(start_.stem());
    path_->setSelection(
        static_cast<int>(path_->text().size() - from_path(start_.filename()).size()),
        static_cast<int>(stem.size()));
    QLabel* label = make_label(tr("&File"));
    label->setBuddy(path_);
    QToolButton* browse = make_icon_button("open", tr("Choose the file"));
    browse->setObjectName("browse_save_path");
    connect(browse, &QToolButton::clicked, this, [this] {
      ask_file_to_save(this, {windowTitle(), from_path(path()), tr("ONNX models (*.onnx)"), "onnx"},
                       [this](const QString& file) { path_->setText(file); });
    });
    QHBoxLayout* row = make_row(nullptr, {}, 8);
    row->addWidget(label);
    row->addWidget(path_, 1);
    row->addWidget(browse);
    path_->setFocus();
    return row;
  }

  QLayout* make_storage(const WriteOptions& current) {
    QVBoxLayout* column = make_column(nullptr, {}, 4);
    column->addWidget(make_label(tr("Weights"), "heading"));
    const auto add = [&](Storage storage, const char* name, const QString& text) {
      auto* button = new QRadioButton(text);
      button->setObjectName(name);
      storage_->addButton(button, storage);
      QHBoxLayout* row = make_row(nullptr, {}, 6);
      row->addWidget(button);
      if (storage == split) row->addWidget(part_size_);
      row->addStretch();
      column->addLayout(row);
    };
    add(keep, "storage_keep", tr("&Keep them as the opened model has them"));
    add(embed, "storage_embed", tr("&Embed them in the model file, which cannot pass 2 GiB"));
    add(one_file, "storage_one_file", tr("Put them in &one data file"));
    add(split, "storage_split", tr("S&plit them into data files of at most"));
    const Storage chosen = current.data_file_bytes                     ? split
                           : current.storage == StorageStyle::external ? one_file
                           : current.storage == StorageStyle::embedded ? embed
                                                                       : keep;
    storage_->button(chosen)->setChecked(true);

    part_size_->setObjectName("data_file_size");
    part_size_->setAccessibleName(tr("Size of a data file"));
    part_size_->setToolTip(tr("As in 500 MB or 2 GiB. A larger tensor gets a file of its own."));
    part_size_->setFixedWidth(14 * fontMetrics().horizontalAdvance('0'));
    part_size_->setText(
        display(tare::size_text(current.data_file_bytes.value_or(default_data_file_bytes))));
    return column;
  }

  QWidget* make_files() {
    auto* view = new RowView(files_, tr("Files to write"));
    view->setObjectName("planned_files");
    view->setRootIsDecorated(false);
    view->set_column_widths({0, 10, 11, 17});
    summary_->setObjectName("save_summary");
    states_ = new StateStack(view);
    return states_;
  }

  std::filesystem::path path() const {
    QString text = path_->text();
    if (text.startsWith("~/")) text.replace(0, 1, QDir::homePath());
    std::filesystem::path typed = start_.parent_path() / to_path(text);
    if (typed != start_ && typed.has_filename() && !typed.has_extension()) typed += ".onnx";
    return typed;
  }

  /// Throws for a size that is none.
  WriteOptions options() const {
    switch (storage_->checkedId()) {
      case embed:
        return {.storage = StorageStyle::embedded};
      case one_file:
        return {.storage = StorageStyle::external};
      case split:
        return {.storage = StorageStyle::external,
                .data_file_bytes = parse_size(part_size_->text().trimmed().toStdString())};
      default:
        return {};
    }
  }

  void plan() {
    job_.drop();
    accept_when_planned_ = false;
    part_size_->setEnabled(storage_->checkedId() == split);
    files_->set_files({});
    summary_->setText(tr("Laying out the files…"));
    states_->show_content();
    save_->setEnabled(true);
    if (!path().has_filename()) return refuse(tr("Give the file a name."));
    try {
      job_.start([model = model_, target = path(), storage = options()](
                     Progress& progress) { return list_save(model, target, storage, progress); },
                 [this](const SaveListing& listing) { show_listing(listing); },
                 [this](const JobFailure& failure) { refuse(failure.message); });
    } catch (const Error& error) {
      refuse(QString::fromUtf8(error.what()));
    }
  }

  void show_listing(const SaveListing& listing) {
    files_->set_files(listing.files);
    QStringList lines{tr("%1, %2 in all.")
                          .arg(counted_text(listing.files.size(), tr("%1 file"), tr("%1 files")),
                               size_text(listing.bytes))};
    for (const std::string& note : listing.notes) lines << sentence(display(note));
    if (!listing.removed.empty()) {
      lines << counted_text(listing.removed.size(), tr("%1 old data file is removed: %2."),
                            tr("%1 old data files are removed, such as %2."))
                   .arg(display(listing.removed.front()));
    }
    summary_->setText(lines.join(' '));
    if (accept_when_planned_) accept();
  }

  void refuse(const QString& reason) {
    save_->setEnabled(false);
    summary_->clear();
    states_->show_message(tr("It cannot be saved like this"),
                          sentence(display_lines(reason.toStdString())));
  }

  void finish() {
    if (!isVisible()) return;
    QDialog::accept();
    chosen_(path(), options());
  }

  Snapshot model_;
  std::filesystem::path start_;
  SaveChosen chosen_;
  Job job_;
  /// Enter was pressed before the files were known.
  bool accept_when_planned_ = false;
  QLineEdit* path_ = new QLineEdit;
  QButtonGroup* storage_ = new QButtonGroup(this);
  QLineEdit* part_size_ = new QLineEdit;
  PlannedFilesModel* files_ = new PlannedFilesModel(this);
  StateStack* states_ = nullptr;
  QLabel* summary_ = make_paragraph();
  QPushButton* save_ = nullptr;
};

}  // namespace

void ask_how_to_save(QWidget* parent, Document& document, const WriteOptions& current,
                     SaveChosen chosen) {
  (new SaveAsDialog(parent, document, current, std::move(chosen)))->open();
}

}  // namespace tare::ui
