#include "ui/panels/collection/combine_panel.h"

#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <QTabBar>
#include <QToolButton>

#include "core/io/write/destination.h"
#include "ui/common/row_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/pass_text.h"
#include "ui/models/planned_files_model.h"
#include "ui/panels/preset_list.h"

namespace tare::ui {

CombinePanel::CombinePanel(Collection& collection, Combiner& combiner, QAction* save)
    : collection_(collection),
      combiner_(combiner),
      kinds_(new QTabBar),
      explanation_(make_paragraph({}, "muted")),
      form_(new QFormLayout),
      decoders_{new QComboBox, new QComboBox},
      presets_(new QComboBox),
      target_(new ElidedLabel("", Qt::ElideLeft)),
      files_(new PlannedFilesModel(this)),
      notes_(make_paragraph()),
      totals_(new ChangeTable),
      size_(totals_->add_line(tr("File size"), "combined_size")),
      nodes_(totals_->add_line(tr("Nodes"), "combined_nodes", false)),
      save_(make_button(save, tr("Merge && Save"))) {
  fill_with_surface(this);
  setMinimumWidth(50 * fontMetrics().horizontalAdvance('0'));
  kinds_->setObjectName("combine_kinds");
  kinds_->setAccessibleName(tr("What to do with the models"));
  kinds_->addTab(tr("Merge Decoders"));
  kinds_->addTab(tr("Share Weights"));
  connect(kinds_, &QTabBar::currentChanged, this, [this](int index) {
    combiner_.set_kind(index == 0 ? Combiner::Kind::merge : Combiner::Kind::share);
  });

  auto* files = new RowView(files_, tr("Files that would be written"));
  files->setObjectName("combined_files");
  files->setRootIsDecorated(false);
  files->set_column_widths({0, 9, 10});
  // There is no room for the exact counts, which are the sizes' tooltips too.
  files->hideColumn(3);

  QVBoxLayout* body = make_column(nullptr, {12, 10, 12, 10}, 10);
  body->addWidget(explanation_);
  body->addLayout(make_form());
  body->addWidget(files, 1);
  body->addLayout(make_footer());
  QVBoxLayout* column = make_column(this);
  column->addWidget(kinds_);
  column->addLayout(body, 1);

  connect(&combiner, &Combiner::changed, this, [this] {
    show_choices();
    show_result();
  });
}

QLayout* CombinePanel::make_form() {
  const auto add_choice = [this](const QString& title, QComboBox* choice, const char* name) {
    choice->setObjectName(name);
    choice->setAccessibleName(title);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    form_->addRow(make_label(title, "muted"), choice);
  };
  add_choice(tr("Without past"), decoders_[0], "no_past");
  add_choice(tr("With past"), decoders_[1], "with_past");
  for (size_t role = 0; role < decoders_.size(); ++role) {
    decoders_[role]->setPlaceholderText(tr("Choose a model"));
    connect(decoders_[role], &QComboBox::activated, this, [this, role](int index) {
      combiner_.set_decoder(role, collection_.ticked_models()[index]);
    });
  }

  add_choice(tr("Preset"), presets_, "combine_presets");
  list_presets(*presets_);
  connect(presets_, &QComboBox::activated, this,
          [this](int index) { combiner_.set_preset(all_presets()[index]); });

  QToolButton* change = make_icon_button("open", tr("Choose where to save"));
  change->setObjectName("choose_target");
  connect(change, &QToolButton::clicked, this, &CombinePanel::target_requested);
  QHBoxLayout* place = make_row(nullptr, {}, 4);
  place->addWidget(target_, 1);
  place->addWidget(change);
  form_->addRow(make_label(tr("Save in"), "muted"), place);
  form_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  form_->setLabelAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  form_->setSpacing(6);
  return form_;
}

QLayout* CombinePanel::make_footer() {
  notes_->setObjectName("combine_notes");
  save_->setProperty("primary", true);
  QVBoxLayout* footer = make_column(nullptr, {}, 8);
  footer->addWidget(notes_);
  footer->addWidget(make_rule());
  footer->addWidget(totals_);
  footer->addWidget(save_, 0, Qt::AlignRight);
  return footer;
}

void CombinePanel::show_choices() {
  const bool merges = combiner_.kind() == Combiner::Kind::merge;
  const QSignalBlocker not_a_choice(kinds_);
  kinds_->setCurrentIndex(merges ? 0 : 1);
  explanation_->setText(
      merges ? tr("One model that runs either decoder, as its new input use_cache_branch says, "
                  "and stores each weight once.")
             : tr("The ticked models under their own names, with one data file that stores each "
                  "weight once."));
  save_->setText(merges ? tr("Merge && Save") : tr("Share && Save"));

  for (size_t role = 0; role < decoders_.size(); ++role) {
    QComboBox* choice = decoders_[role];
    form_->setRowVisible(choice, merges);
    choice->clear();
    if (!collection_.listing()) continue;
    for (const ListedModel& listed : collection_.listing()->models) {
      if (!collection_.is_ticked(listed)) continue;
      choice->addItem(display(listed.label));
      if (listed.model == combiner_.decoders()[role]) choice->setCurrentIndex(choice->count() - 1);
    }
  }
  presets_->setCurrentIndex(static_cast<int>(&combiner_.preset() - all_presets().data()));
  presets_->setToolTip(presets_->currentData(Qt::ToolTipRole).toString());
  const std::filesystem::path target = combiner_.target();
  target_->setText(display((merges ? target.parent_path() : target).string()));
}

void CombinePanel::show_result() {
  const Combination* result = combiner_.ready() ? combiner_.preview().get() : nullptr;
  std::vector<FileToWrite> files;
  QStringList notes;
  if (result) {
    files.reserve(result->files.size());
    for (const ListedFile& file : result->files) {
      files.push_back({file.name, file.bytes, entry_exists(result->folder() / file.name)});
    }
    size_.set(result->before.file_bytes, result->after.file_bytes);
    nodes_.set(result->before.nodes, result->after.nodes);
    for (const std::string& note : result->notes) notes << sentence(display(note));
    for (const Outcome& outcome : result->outcomes) notes << pass_notes(outcome);
    notes.removeDuplicates();
  } else {
    size_.set({}, {});
    nodes_.set({}, {});
    notes << combiner_.obstacle();
    if (combiner_.failure()) notes << sentence(combiner_.failure()->message);
    notes.removeAll({});
  }
  files_->set_files(std::move(files));
  constexpr qsizetype most_notes = 3;
  notes_->setText(notes.mid(0, most_notes).join('\n'));
  notes_->setToolTip(notes.size() > most_notes ? plain_tooltip(notes.join('\n')) : QString());
  notes_->setVisible(!notes.isEmpty());
  set_style_property(notes_, "role", combiner_.failure() ? "danger" : "muted");
}

}  // namespace tare::ui
