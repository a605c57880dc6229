#include "ui/panels/collection/folder_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <mutex>

#include "core/base/error.h"
#include "core/report/folder_report.h"
#include "ui/common/question.h"
#include "ui/common/row_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/goal_figures.h"
#include "ui/document/verify_session.h"
#include "ui/models/folder_rows_model.h"

namespace tare::ui {

/// What the working thread and the dialog share.
class FolderDialog::Run {
 public:
  commands::FolderResult carry_out(commands::FolderRequest request, Progress& progress) {
    request.watch = [this](const commands::FolderResult& so_far) {
      const std::lock_guard lock(mutex_);
      news_ = so_far;
    };
    follow(&progress);
    const auto forget = qScopeGuard([this] { follow(nullptr); });
    return run(request, progress);
  }

  /// Unlike dropping the job, this lets its result arrive.
  void stop() {
    const std::lock_guard lock(mutex_);
    is_stopped_ = true;
    if (progress_ != nullptr) progress_->cancel();
  }

  std::optional<commands::FolderResult> take_news() {
    const std::lock_guard lock(mutex_);
    return std::exchange(news_, std::nullopt);
  }

  std::string stage() {
    const std::lock_guard lock(mutex_);
    return progress_ != nullptr ? progress_->status().stage : "";
  }

 private:
  void follow(Progress* progress) {
    const std::lock_guard lock(mutex_);
    progress_ = progress;
    if (progress != nullptr && is_stopped_) progress->cancel();
  }

  std::mutex mutex_;
  Progress* progress_ = nullptr;
  bool is_stopped_ = false;
  std::optional<commands::FolderResult> news_;
};

FolderDialog::FolderDialog(QWidget* parent, Jobs& jobs, std::vector<std::filesystem::path> models)
    : QDialog(parent),
      models_(std::move(models)),
      job_(jobs),
      choices_(new QWidget),
      goals_(new QComboBox),
      folder_(new QLineEdit),
      overwrite_(new QCheckBox(tr("Replace files that exist"))),
      rows_(new FolderRowsModel(this)),
      table_(new RowView(rows_, tr("Results"))),
      remarks_(make_paragraph({}, "muted")),
      summary_(make_paragraph()) {
  setWindowTitle(tr("Optimize Each Model"));
  setAttribute(Qt::WA_DeleteOnClose);
  choices_->setLayout(make_choices());
  table_->setObjectName("folder_results");
  table_->setRootIsDecorated(false);
  table_->set_column_widths({0, 10, 10, 8, 10, 13, 0});
  remarks_->setObjectName("folder_remarks");
  remarks_->setAlignment(Qt::AlignTop);
  remarks_->setFixedHeight(4 * fontMetrics().lineSpacing());
  summary_->setObjectName("folder_summary");
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  start_ = buttons->addButton(tr("Start"), QDialogButtonBox::ActionRole);
  start_->setDefault(true);

  QHBoxLayout* footer = make_row(nullptr, {}, 12);
  footer->addWidget(summary_, 1);
  footer->addWidget(buttons);
  QVBoxLayout* column = make_column(this, {16, 16, 16, 14}, 10);
  column->addWidget(choices_);
  column->addWidget(table_, 1);
  column->addWidget(remarks_);
  column->addLayout(footer);
  resize(115 * fontMetrics().horizontalAdvance('0'), 33 * fontMetrics().height());

  connect(buttons, &QDialogButtonBox::rejected, this, &FolderDialog::reject);
  connect(start_, &QPushButton::clicked, this, [this] { run_ ? run_->stop() : start(); });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          &FolderDialog::show_remarks);
  ticks_.setInterval(100);
  connect(&ticks_, &QTimer::timeout, this, &FolderDialog::show_progress);
  show_plan();
}

QLayout* FolderDialog::make_choices() {
  goals_->setObjectName("folder_goal");
  goals_->setAccessibleName(tr("Outcome"));
  for (const commands::Goal goal : commands::fixed_goals)
    goals_->addItem(tr("%1 (%2)").arg(goal_title(goal), goal_summary(goal)));
  goals_->addItem(tr("Variants for Transformers.js (_fp16, _quantized, _q4 and _q4f16, lossy)"));
  folder_->setObjectName("folder_destination");
  folder_->setAccessibleName(tr("The folder to save in"));
  folder_->setPlaceholderText(tr("Beside each model"));
  overwrite_->setObjectName("folder_overwrite");
  QToolButton* browse = make_icon_button("open", tr("Choose where to save"));

  connect(goals_, &QComboBox::currentIndexChanged, this, &FolderDialog::show_plan);
  connect(folder_, &QLineEdit::textChanged, this, &FolderDialog::show_plan);
  connect(overwrite_, &QCheckBox::toggled, this, &FolderDialog::show_plan);
  connect(browse, &QToolButton::clicked, this, [this] {
    ask_folder(this, {tr("Save the Models In"), from_path(models_.front().parent_path())},
               [this](const QString& path) { folder_->setText(path); });
  });

  QHBoxLayout* place = make_row(nullptr, {}, 6);
  place->addWidget(folder_, 1);
  place->addWidget(browse);
  place->addWidget(overwrite_);
  auto* form = new QFormLayout;
  form->setContentsMargins({});
  form->addRow(tr("&Outcome"), goals_);
  form->addRow(tr("Save in"), place);
  return form;
}

commands::FolderRequest FolderDialog::request() const {
  const auto chosen = static_cast<size_t>(goals_->currentIndex());
  commands::FolderRequest request{.paths = models_,
                                  .writes_variants = chosen == commands::fixed_goals.size()};
  if (!request.writes_variants) request.recipe = with_goal({}, commands::fixed_goals[chosen]);
  if (QString folder = folder_->text(); !folder.isEmpty()) {
    if (folder == "~" || folder.startsWith("~/")) folder.replace(0, 1, QDir::homePath());
    // A plain name is that of a folder among the models.
    request.destination = models_.front().parent_path() / to_path(folder);
  }
  request.save.overwrite = static_cast<commands::Overwrite>(overwrite_->isChecked());
  if (!VerifySession::runs_on_save()) request.save.verify = commands::Verify::never;
  return request;
}

void FolderDialog::show_plan() {
  try {
    rows_->set_result(plan_folder(request()));
  } catch (const Error& error) {
    rows_->set_result({});
    return finish(sentence(display(error.what())), "danger");
  }
  const size_t count = rows_->result().count(commands::FolderRow::Status::waiting);
  const QString files = counted_text(count, tr("%1 model to make."), tr("%1 models to make."));
  finish(files + ' ' +
             (VerifySession::runs_on_save() ? tr("Each is verified on generated inputs.")
                                            : tr("Verification is turned off.")),
         "muted");
  start_->setEnabled(count > 0);
}

void FolderDialog::start() {
  run_ = std::make_shared<Run>();
  choices_->setEnabled(false);
  start_->setText(tr("Stop"));
  set_style_property(summary_, "role", "muted");
  ticks_.start();
  job_.start([run = run_,
              asked = request()](Progress& progress) { return run->carry_out(asked, progress); },
             [this](commands::FolderResult result) {
               const QString summary = display(summarize(result));
               const bool is_sound =
                   result.is_complete() &&
                   std::ranges::all_of(result.rows, [](const commands::FolderRow& row) {
                     return row.status != commands::FolderRow::Status::saved || row.is_verified();
                   });
               rows_->set_result(std::move(result));
               finish(summary, is_sound ? "good" : "warning");
             },
             [this](const JobFailure& failure) {
               show_progress();
               finish(sentence(display(failure.message.toStdString())), "danger");
             });
}

void FolderDialog::show_progress() {
  if (std::optional<commands::FolderResult> news = run_->take_news()) {
    rows_->set_result(std::move(*news));
    show_remarks();
  }
  summary_->setText(display(run_->stage()));
}

void FolderDialog::finish(const QString& summary, const char* role) {
  ticks_.stop();
  run_ = nullptr;
  choices_->setEnabled(true);
  start_->setText(tr("Start"));
  // After a stop, Start makes those that are missing.
  start_->setEnabled(rows_->result().count(commands::FolderRow::Status::saved) == 0 ||
                     !rows_->result().is_complete());
  summary_->setText(summary);
  set_style_property(summary_, "role", role);
  show_remarks();
}

void FolderDialog::show_remarks() {
  const QModelIndex current = table_->currentIndex();
  remarks_->setText(current.isValid() ? rows_->remarks(current.row())
                                      : tr("Click a row for its verdict and its notes."));
  remarks_->setToolTip(plain_tooltip(remarks_->text()));
}

void FolderDialog::reject() {
  run_ ? run_->stop() : QDialog::reject();
}

}  // namespace tare::ui
