#include "ui/panels/goal_cards.h"

#include <QRegularExpressionValidator>
#include <cmath>

#include "core/report/result_summary.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

using commands::Goal;

constexpr double bytes_in_megabyte = 1e6;

/// A button that is as large as the labels in it.
class CardButton : public QPushButton {
 public:
  QSize sizeHint() const override { return layout()->sizeHint(); }
  QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }
};

struct MeasuresLine {
  QString text;
  const char* role = "";
  QString tooltip;
};

MeasuresLine measures_line(const Verification& verification) {
  const QString verdict = display(summarize(verification));
  if (verification.verdict == Verification::Verdict::not_verified)
    return {GoalCards::tr("Not verified: %1").arg(display(verification.reason)), "warning",
            verdict};
  if (verification.verdict == Verification::Verdict::different) {
    return {verification.passes_alone ? GoalCards::tr("Edits by hand change the outputs")
            : verification.error && !verification.tolerance
                ? GoalCards::tr("Too far off: error %1").arg(error_text(*verification.error))
                : GoalCards::tr("The outputs differ"),
            "danger", verdict};
  }
  QStringList parts{verification.tolerance
                        ? GoalCards::tr("Outputs: %1").arg(display(error_label(verification)))
                        : GoalCards::tr("Error %1").arg(display(error_label(verification))),
                    display(speed_label(verification))};
  parts.removeAll({});
  return {parts.join(" · "), verification.is_slower() ? "warning" : "", verdict};
}

}  // namespace

GoalCards::GoalCards(Document& document, Optimizer& optimizer, GoalFigures& figures)
    : document_(document),
      optimizer_(optimizer),
      figures_(figures),
      megabytes_(new QLineEdit),
      conditions_(make_paragraph({}, "muted")),
      resume_(new QPushButton(tr("Measure"))) {
  megabytes_->setObjectName("goal_megabytes");
  megabytes_->setAccessibleName(tr("The size to fit in, in MB"));
  megabytes_->setValidator(
      new QRegularExpressionValidator(QRegularExpression(R"(\d{0,7}(\.\d{0,6})?)"), megabytes_));
  megabytes_->setAlignment(Qt::AlignRight);
  megabytes_->setFixedWidth(8 * fontMetrics().horizontalAdvance('0'));
  connect(megabytes_, &QLineEdit::returnPressed, this, [this] { choose(Goal::fit); });
  // A size that was typed counts also if the next click is on Optimize & Save.
  connect(megabytes_, &QLineEdit::editingFinished, this, [this] {
    if (megabytes_->isModified() && megabytes_->text().toDouble() > 0) choose(Goal::fit);
  });

  auto* content = new QWidget;
  fill_with_surface(content);
  QVBoxLayout* column = make_column(content, {10, 0, 10, 4}, 5);
  for (const Goal goal : commands::fixed_goals) column->addWidget(make_card(goal));
  column->addWidget(make_card(Goal::fit));
  column->addLayout(make_conditions());
  column->addStretch();
  setWidget(content);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setFocusPolicy(Qt::NoFocus);

  connect(&figures, &GoalFigures::changed, this, &GoalCards::show_figures);
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) megabytes_->clear();
  });
  show_figures();
}

QWidget* GoalCards::make_card(Goal goal) {
  constexpr std::array names{"identical", "simplified", "half", "quarter", "smallest", "fit"};
  const QString name = QString("goal_") + names.at(static_cast<size_t>(goal));
  const Card card{goal, new CardButton, make_label(), make_label({}, "good"),
                  new ElidedLabel("muted", Qt::ElideRight)};
  card.button->setObjectName(name);
  card.button->setAccessibleName(goal_title(goal));
  card.button->setProperty("card", true);
  card.button->setCheckable(true);
  card.size->setObjectName(name + "_size");
  card.measures->setObjectName(name + "_measures");
  QLabel* title = make_label(goal_title(goal));
  auto* summary = new ElidedLabel("muted", Qt::ElideRight);
  summary->setText(goal_summary(goal));
  for (QLabel* label : {title, card.size}) scale_font(label, 1);

  QHBoxLayout* upper = make_row(nullptr, {}, 6);
  upper->addWidget(title);
  if (goal == Goal::fit) upper->addWidget(megabytes_);
  upper->addWidget(summary, 1);
  upper->addWidget(card.size);
  QHBoxLayout* lower = make_row(nullptr, {}, 6);
  lower->addWidget(card.measures, 1);
  lower->addWidget(card.change);
  QVBoxLayout* column = make_column(card.button, {9, 6, 9, 6}, 2);
  column->addLayout(upper);
  column->addLayout(lower);
  for (QLabel* label : card.button->findChildren<QLabel*>())
    label->setAttribute(Qt::WA_TransparentForMouseEvents);

  connect(card.button, &QAbstractButton::clicked, this, [this, goal] { choose(goal); });
  cards_.push_back(card);
  return card.button;
}

QLayout* GoalCards::make_conditions() {
  conditions_->setObjectName("goal_conditions");
  resume_->setObjectName("measure_goals");
  resume_->setToolTip(tr("Run each outcome beside the original, for its error and its speed"));
  connect(resume_, &QPushButton::clicked, &figures_, &GoalFigures::resume);
  auto* inputs = new QPushButton(tr("Inputs…"));
  inputs->setObjectName("goal_inputs");
  inputs->setToolTip(tr("Choose real samples, which round better and measure more surely"));
  connect(inputs, &QPushButton::clicked, this, &GoalCards::inputs_requested);
  QHBoxLayout* row = make_row(nullptr, {0, 2, 0, 0}, 6);
  row->addWidget(conditions_, 1);
  for (QPushButton* button : {resume_, inputs}) {
    button->setProperty("compact", true);
    row->addWidget(button, 0, Qt::AlignTop);
  }
  return row;
}

void GoalCards::choose(Goal goal) {
  const auto bytes =
      static_cast<uint64_t>(std::llround(megabytes_->text().toDouble() * bytes_in_megabyte));
  if (goal == Goal::fit && bytes == 0) {
    megabytes_->setFocus();
  } else if (document_.model()) {
    megabytes_->setModified(false);
    optimizer_.set_goal(goal, {bytes});
  }
  // The click has toggled its card, whether or not the recipe has changed.
  show_figures();
}

void GoalCards::follow_budget() {
  const std::optional<SizeLimit>& size = optimizer_.recipe().budget.size;
  if (std::exchange(shown_size_, size) == size || !size || !document_.model()) return;
  const uint64_t bytes = size->of(document_.model()->origin().file_bytes());
  megabytes_->setText(QString::number(static_cast<double>(bytes) / bytes_in_megabyte, 'f',
                                      QLocale::FloatingPointShortest));
}

void GoalCards::show_figures() {
  follow_budget();
  const std::optional<Goal> chosen = commands::goal_of(optimizer_.recipe());
  for (const Card& card : cards_) show_card(card, chosen == card.goal);
  resume_->setVisible(figures_.is_stopped());
  const bool is_lossy = document_.history().fidelity() == Fidelity::lossy;
  conditions_->setToolTip(is_lossy ? tr("Undo to start from the original") : QString());
  conditions_->setText(is_lossy ? tr("Lossy already.") : inputs_text());
}

QString GoalCards::inputs_text() const {
  if (!optimizer_.inputs().source.isEmpty()) return tr("On your inputs.");
  const bool has_own_text = std::ranges::any_of(cards_, [this](const Card& card) {
    const std::optional<Verification>& found = figures_.of(card.goal).verification;
    return found && found->inputs == Verification::Inputs::own_text;
  });
  return has_own_text ? tr("On the model's own text.") : tr("On generated inputs.");
}

void GoalCards::show_card(const Card& card, bool is_chosen) {
  const GoalFigures::Figures& figures = figures_.of(card.goal);
  card.button->setChecked(is_chosen);
  if (figures.size) {
    const auto [before, after] = *figures.size;
    card.size->setText((figures.is_estimate ? "≈ " : "") + size_text(after));
    card.change->setText(change_text(before, after));
    set_style_property(card.change, "role", after < before ? "good" : "muted");
  } else {
    card.size->clear();
    card.change->clear();
  }

  MeasuresLine line{waiting_text(card.goal, is_chosen), "muted"};
  if (!figures.problem.isEmpty()) {
    const QString problem = sentence(display(figures.problem.toStdString()));
    line = {problem, "danger", problem};
  } else if (figures.verification) {
    line = measures_line(*figures.verification);
  }
  card.measures->setText(line.text);
  set_style_property(card.measures, "role", line.role);
  card.button->setToolTip(
      plain_tooltip(line.tooltip.isEmpty() ? tr("Choose this for Optimize & Save") : line.tooltip));
  card.button->setAccessibleDescription(
      QStringList{goal_summary(card.goal), card.size->text(), line.text}.join(". "));
}

QString GoalCards::waiting_text(Goal goal, bool is_chosen) const {
  if (figures_.of(goal).is_final) return tr("Nothing to change");
  if (figures_.is_measuring(goal)) return tr("Measuring…");
  if (goal == Goal::fit && !is_chosen) return tr("The least error for a size");
  if (goal == Goal::fit && optimizer_.running()) return tr("Choosing each weight's bits…");
  return tr("Not measured yet");
}

}  // namespace tare::ui
