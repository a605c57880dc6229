#include "ui/panels/pass_options.h"

#include <QComboBox>
#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <climits>

#include "core/pipeline/options.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/pass_text.h"

namespace tare::ui {
namespace {

constexpr int slider_steps = 100;

/// Otherwise scrolling the page would change the value that passes under the pointer.
class WheelGuard : public QObject {
 public:
  explicit WheelGuard(QWidget* editor) : QObject(editor) {
    editor->setFocusPolicy(Qt::StrongFocus);
    editor->installEventFilter(this);
  }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() != QEvent::Wheel) return false;
    event->ignore();
    return true;
  }
};

}  // namespace

PassOptions::PassOptions(Optimizer& optimizer) : optimizer_(optimizer) {
  setObjectName("pass_options");
  setWidgetResizable(true);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* content = new QWidget;
  fill_with_surface(content);
  QVBoxLayout* column = make_column(content, {10, 2, 10, 6}, 10);
  for (const Pass* pass : all_passes()) {
    if (!pass->options.empty()) column->addWidget(make_section(*pass));
  }
  column->addStretch();
  setWidget(content);
}

bool PassOptions::has_options() const {
  return std::ranges::any_of(optimizer_.recipe().passes,
                             [](const Pass* pass) { return !pass->options.empty(); });
}

QWidget* PassOptions::make_section(const Pass& pass) {
  auto* section = new QWidget;
  QVBoxLayout* column = make_column(section, {}, 6);
  column->addWidget(make_label(pass_label(pass), "heading"));
  for (const PassOption& option : pass.options) column->addWidget(make_entry(pass, option));
  section->setHidden(!optimizer_.runs(&pass));
  connect(&optimizer_, &Optimizer::changed, section,
          [this, section, &pass] { section->setHidden(!optimizer_.runs(&pass)); });
  return section;
}

QWidget* PassOptions::make_entry(const Pass& pass, const PassOption& option) {
  using Kind = PassOption::Kind;
  const int digit = fontMetrics().horizontalAdvance('0');
  const QString key = display(option_key(pass, option.name));
  const QString summary = sentence(registry_text(option.summary));
  QWidget* editor = option.kind == Kind::choice    ? make_choice(pass, option)
                    : option.kind == Kind::integer ? make_counter(pass, option)
                                                   : make_field(pass, option);
  editor->setObjectName(key);
  editor->setAccessibleName(key);
  editor->setAccessibleDescription(summary);
  QLabel* name = make_label(display(option.name));
  name->setMinimumWidth(9 * digit);
  QLabel* explanation = make_paragraph(summary, "muted");
  scale_font(explanation, 0.92, false);

  auto* entry = new QWidget;
  QVBoxLayout* column = make_column(entry, {}, 2);
  QHBoxLayout* row = make_row(nullptr, {}, 8);
  column->addLayout(row);
  column->addWidget(explanation);
  row->addWidget(name);
  row->addWidget(editor, 1);
  if (option.kind == Kind::real && option.least >= 0 && option.most <= 1) {
    editor->setMaximumWidth(8 * digit);
    row->addWidget(make_slider(pass, option), 2);
  }
  follow(pass, option, entry, [this, entry, &pass, &option](const QString& /*value*/) {
    entry->setHidden(overruling_option(pass, option, optimizer_.recipe().options) != nullptr);
  });
  return entry;
}

QWidget* PassOptions::make_choice(const Pass& pass, const PassOption& option) {
  auto* choice = new QComboBox;
  new WheelGuard(choice);
  choice->addItems(display(option.choices).split(','));
  follow(pass, option, choice, [choice](const QString& value) { choice->setCurrentText(value); });
  connect(choice, &QComboBox::currentTextChanged, this,
          [this, &pass, &option](const QString& text) { store(pass, option, text); });
  return choice;
}

QWidget* PassOptions::make_counter(const Pass& pass, const PassOption& option) {
  auto* counter = new QSpinBox;
  new WheelGuard(counter);
  const auto whole = [](double bound) {
    return static_cast<int>(std::clamp<double>(bound, INT_MIN, INT_MAX));
  };
  counter->setRange(whole(option.least), whole(option.most));
  follow(pass, option, counter, [counter](const QString& value) {
    // Setting the same value would wipe a number that is half typed.
    if (counter->value() != value.toInt()) counter->setValue(value.toInt());
  });
  connect(counter, &QSpinBox::valueChanged, this,
          [this, &pass, &option](int value) { store(pass, option, QString::number(value)); });
  return counter;
}

QWidget* PassOptions::make_slider(const Pass& pass, const PassOption& option) {
  auto* slider = new QSlider(Qt::Horizontal);
  new WheelGuard(slider);
  slider->setObjectName(display(option_key(pass, option.name)) + "_slider");
  slider->setAccessibleName(tr("%1, in percent").arg(display(option_key(pass, option.name))));
  slider->setRange(qCeil(option.least * slider_steps), qFloor(option.most * slider_steps));
  slider->setSingleStep(5);
  follow(pass, option, slider, [slider](const QString& value) {
    const double share = value.toDouble();
    if (share >= 0 && share <= 1) slider->setValue(qRound(share * slider_steps));
  });
  connect(slider, &QSlider::valueChanged, this, [this, &pass, &option](int step) {
    store(pass, option, QString::number(static_cast<double>(step) / slider_steps));
  });
  return slider;
}

QWidget* PassOptions::make_field(const Pass& pass, const PassOption& option) {
  auto* field = new QLineEdit;
  field->setMaxLength(INT_MAX);
  const bool is_text = option.is_list();
  if (!is_text) field->setPlaceholderText(display(option.default_value));
  follow(pass, option, field, [field](const QString& value) {
    const QString typed = field->text().trimmed();
    if ((typed.isEmpty() ? field->placeholderText() : typed) != value) field->setText(value);
  });
  connect(field, &QLineEdit::textChanged, this,
          [this, &pass, &option](const QString& text) { store(pass, option, text.trimmed()); });
  return field;
}

void PassOptions::follow(const Pass& pass, const PassOption& option, QWidget* editor,
                         const std::function<void(const QString&)>& show) {
  const auto refresh = [this, &pass, &option, editor, show] {
    const QSignalBlocker quiet(editor);
    show(QString::fromStdString(option_value(optimizer_.recipe(), pass, option.name)));
  };
  connect(&optimizer_, &Optimizer::changed, editor, refresh);
  // Showing a widget that has no parent yet would open it as a window.
  QMetaObject::invokeMethod(editor, refresh, Qt::QueuedConnection);
}

void PassOptions::store(const Pass& pass, const PassOption& option, const QString& value) {
  optimizer_.set_option(option_key(pass, option.name), value.toStdString());
}

}  // namespace tare::ui
