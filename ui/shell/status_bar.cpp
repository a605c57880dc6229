#include "ui/shell/status_bar.h"

#include <QProgressBar>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

constexpr int progress_steps = 1000;

}  // namespace

StatusBar::StatusBar(Document& document, Optimizer& optimizer)
    : document_(document),
      optimizer_(optimizer),
      name_(new ElidedLabel),
      size_(make_label()),
      nodes_(make_label({}, "muted")),
      stage_(new ElidedLabel("muted")),
      progress_(new QProgressBar),
      skip_(new QPushButton),
      activity_(make_activity()) {
  setSizeGripEnabled(false);
  size_->setObjectName("model_size");
  auto* content = new QWidget;
  QHBoxLayout* row = make_row(content, {8, 0, 6, 0}, 18);
  row->addWidget(name_);
  row->addWidget(size_);
  row->addWidget(nodes_);
  row->addStretch();
  row->addWidget(activity_);
  row->addStrut(activity_->sizeHint().height());
  addPermanentWidget(content, 1);
  activity_->hide();

  ticks_.setInterval(100);
  connect(&ticks_, &QTimer::timeout, this, &StatusBar::show_activity);
  connect(&document.jobs(), &Jobs::changed, this, [this] {
    if (!ticks_.isActive()) ticks_.start();
  });
  connect(&document, &Document::file_changed, this, &StatusBar::show_model);
  connect(&optimizer, &Optimizer::changed, this, &StatusBar::show_model);
}

QWidget* StatusBar::make_activity() {
  progress_->setFixedWidth(140);
  progress_->setTextVisible(false);
  progress_->setAccessibleName(tr("Progress"));
  auto* cancel = new QPushButton(tr("Cancel"));
  cancel->setObjectName("cancel_job");
  cancel->setToolTip(tr("Stop this work (Ctrl+.)"));
  cancel->setProperty("compact", true);
  connect(cancel, &QPushButton::clicked, &document_.jobs(), &Jobs::cancel_activity);

  skip_->setObjectName("skip_job");
  skip_->hide();
  skip_->setToolTip(tr("Leave out this step, and go on with the rest"));
  skip_->setProperty("compact", true);
  connect(skip_, &QPushButton::clicked, &document_.jobs(), &Jobs::skip);

  auto* activity = new QWidget;
  QHBoxLayout* row = make_row(activity, {}, 10);
  stage_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  row->addWidget(stage_, 1);
  row->addWidget(progress_);
  row->addWidget(skip_);
  row->addWidget(cancel);
  return activity;
}

void StatusBar::show_model() {
  const Snapshot& model = document_.model();
  for (QLabel* label : {name_, size_, nodes_}) label->setVisible(model != nullptr);
  if (!model) return;
  name_->setText(file_name(document_.path()));
  name_->setToolTip(plain_tooltip(display(document_.path().string())));
  nodes_->setText(counted_text(model->node_count(), tr("%1 node"), tr("%1 nodes")));

  const uint64_t opened = model->origin().file_bytes();
  const PreviewPtr& preview = optimizer_.preview();
  const uint64_t now = preview ? preview->outcome.before.file_bytes : opened;
  if (now == opened) {
    const bool is_known = preview || document_.undo_stack().index() == 0;
    size_->setText(is_known ? size_text(opened) : tr("%1 when opened").arg(size_text(opened)));
    size_->setToolTip(exact_size_text(opened));
  } else {
    size_->setText(
        tr("%1 → %2 (%3)").arg(size_text(opened), size_text(now), change_text(opened, now)));
    size_->setToolTip(
        tr("%1 when opened, %2 now").arg(exact_size_text(opened), exact_size_text(now)));
  }
}

void StatusBar::show_activity() {
  const std::optional<Jobs::Activity> activity = document_.jobs().activity();
  activity_->setVisible(activity.has_value());
  if (!activity) {
    ticks_.stop();
    return;
  }
  skip_->setVisible(document_.jobs().can_skip());
  if (activity->skippable) skip_->setText(activity->skippable->label);
  const auto& [stage, fraction] = activity->status;
  stage_->setText(stage.empty() ? activity->title
                                : tr("%1: %2").arg(activity->title, display(stage)));
  progress_->setMaximum(fraction ? progress_steps : 0);
  progress_->setValue(static_cast<int>(fraction.value_or(0) * progress_steps));
}

}  // namespace tare::ui
