#include "ui/panels/measure/inputs_panel.h"

#include <QComboBox>
#include <QFormLayout>

#include "ui/common/question.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/measure/inputs_text.h"

namespace tare::ui {
namespace {

/// Reads "batch=2, length=16". What it cannot use, it leaves out and names in `complaint`.
InputSizes parse_assignments(const QString& text, const InputSizes& open, QString& complaint) {
  InputSizes sizes;
  for (const QString& part : text.split(',')) {
    if (part.trimmed().isEmpty()) continue;
    const QString name = part.section('=', 0, -2).trimmed();
    bool is_number = false;
    const int64_t size = part.section('=', -1).toLongLong(&is_number);
    if (!is_number || size < 0 || name.isEmpty()) {
      complaint = InputsPanel::tr("Give each size as NAME=SIZE.");
    } else if (!open.contains(name.toStdString())) {
      complaint = InputsPanel::tr("The model has no open dimension %1.").arg(name);
    } else {
      sizes[name.toStdString()] = size;
    }
  }
  return sizes;
}

}  // namespace

InputsPanel::InputsPanel(Document& document, RunInputs& inputs)
    : document_(document),
      inputs_(inputs),
      form_(new QFormLayout),
      source_(new QLineEdit),
      sizes_(new QLineEdit),
      images_(new QComboBox),
      summary_(make_paragraph()) {
  sizes_->setObjectName("inputs_sizes");
  sizes_->setPlaceholderText(tr("NAME=SIZE, …"));
  sizes_->setToolTip(tr("Sizes of the open dimensions that no sample settles, as in batch=2"));
  images_->setObjectName("inputs_images");
  images_->setAccessibleName(tr("How images are normalized"));
  images_->setToolTip(tr(
      "How image files become numbers: unit (0 to 1), signed (-1 to 1), raw (0 to 255), "
      "imagenet or clip.\nAdd any of bgr, crop, mean=A,B,C and std=A,B,C, with commas between."));
  images_->setEditable(true);
  images_->setInsertPolicy(QComboBox::NoInsert);
  images_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  images_->addItems({"unit", "signed", "raw", "raw,bgr", "imagenet", "imagenet,crop", "clip"});
  summary_->setObjectName("inputs_summary");

  form_->setHorizontalSpacing(8);
  form_->setVerticalSpacing(4);
  form_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  form_->addRow(tr("Sizes"), sizes_);
  form_->addRow(tr("Images"), images_);
  auto* content = new QWidget;
  fill_with_surface(content);
  QVBoxLayout* column = make_column(content, {8, 6, 6, 4}, 4);
  column->addLayout(make_source_row());
  column->addWidget(summary_);
  column->addLayout(form_);
  column->addStretch();
  setWidget(content);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setFocusProxy(source_);

  pause_.setSingleShot(true);
  pause_.setInterval(500);
  connect(&pause_, &QTimer::timeout, this, &InputsPanel::store_choice);
  for (QLineEdit* field : {source_, sizes_, images_->lineEdit()}) {
    connect(field, &QLineEdit::textEdited, &pause_, qOverload<>(&QTimer::start));
    connect(field, &QLineEdit::editingFinished, this, [this] {
      if (pause_.isActive()) store_choice();
    });
  }
  connect(images_, &QComboBox::activated, this, &InputsPanel::store_choice);
  connect(&inputs, &RunInputs::summary_changed, this, &InputsPanel::show_summary);
  connect(&document, &Document::model_changed, this, &InputsPanel::show_choice);
}

QLayout* InputsPanel::make_source_row() {
  source_->setObjectName("inputs_source");
  source_->setAccessibleName(tr("File or folder of samples"));
  source_->setPlaceholderText(tr("A file or a folder"));
  source_->setToolTip(tr("Arrays (.npz, .npy, .pb), images or sounds. Empty for generated inputs"));
  source_->setClearButtonEnabled(true);
  const auto take = [this](const QString& path) {
    source_->setText(path);
    store_choice();
  };
  const auto start = [this] { return from_path(document_.path().parent_path()); };
  QToolButton* file = make_icon_button("file", tr("Choose a file with one sample"));
  file->setObjectName("inputs_file");
  connect(file, &QToolButton::clicked, this, [this, take, start] {
    ask_file_to_open(this,
                     {tr("Choose a Sample"), start(),
                      tr("Samples (*.npz *.npy *.pb *.png *.jpg *.jpeg *.bmp *.wav *.flac *.ogg "
                         "*.mp3);;All files (*)")},
                     take);
  });
  QToolButton* folder = make_icon_button("open", tr("Choose a folder with a sample in each file"));
  folder->setObjectName("inputs_folder");
  connect(folder, &QToolButton::clicked, this, [this, take, start] {
    ask_folder(this, {tr("Choose a Folder of Samples"), start()}, take);
  });
  QHBoxLayout* row = make_row(nullptr, {}, 2);
  row->addWidget(source_, 1);
  row->addWidget(file);
  row->addWidget(folder);
  return row;
}

void InputsPanel::show_choice() {
  pause_.stop();
  complaint_.clear();
  const InputChoice& choice = inputs_.choice();
  source_->setText(choice.source);
  sizes_->setText(assignments_text(choice.sizes));
  images_->setEditText(choice.images.isEmpty() ? images_->itemText(0) : choice.images);
  form_->setRowVisible(sizes_, document_.model() && !input_sizes(*document_.model()).empty());
  show_summary();
}

void InputsPanel::store_choice() {
  pause_.stop();
  if (!document_.model()) return;
  complaint_.clear();
  const QString images = images_->currentText().remove(' ');
  inputs_.choose({source_->text(),
                  parse_assignments(sizes_->text(), input_sizes(*document_.model()), complaint_),
                  images == images_->itemText(0) ? QString() : images});
  show_summary();
}

void InputsPanel::show_summary() {
  const bool is_wrong = !complaint_.isEmpty() || inputs_.has_failed();
  summary_->setText(complaint_.isEmpty() ? inputs_summary(inputs_) : complaint_);
  set_style_property(summary_, "role", is_wrong ? "danger" : "muted");
  form_->setRowVisible(images_, !inputs_.choice().source.isEmpty());
}

}  // namespace tare::ui
