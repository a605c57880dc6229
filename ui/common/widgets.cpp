#include "ui/common/widgets.h"

#include <QAction>
#include <QHelpEvent>
#include <QPainter>
#include <QStyle>
#include <QToolTip>

#include "ui/common/icons.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

template <typename Layout>
Layout* make_layout(QWidget* parent, QMargins margins, int spacing) {
  auto* layout = new Layout(parent);
  layout->setContentsMargins(margins);
  layout->setSpacing(spacing);
  return layout;
}

}  // namespace

QLabel* make_label(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

QLabel* make_paragraph(const QString& text, const char* role) {
  QLabel* label = make_label(text, role);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  // Otherwise one long name would widen the whole window.
  label->setMinimumWidth(1);
  return label;
}

QLineEdit* make_filter(const QString& placeholder) {
  auto* field = new QLineEdit;
  field->setPlaceholderText(placeholder);
  field->setAccessibleName(placeholder);
  field->setClearButtonEnabled(true);
  field->addAction(icon("search", &Theme::muted), QLineEdit::LeadingPosition);
  return field;
}

QFrame* make_rule() {
  auto* rule = new QFrame;
  rule->setObjectName("rule");
  return rule;
}

QToolButton* make_icon_button(const QString& icon_name, const QString& name) {
  auto* button = new QToolButton;
  button->setIcon(icon(icon_name));
  button->setToolTip(name);
  button->setAccessibleName(name);
  return button;
}

QPushButton* make_button(QAction* action, const QString& text) {
  auto* button = new QPushButton(text);
  const auto follow = [button, action] {
    button->setEnabled(action->isEnabled());
    button->setToolTip(action->toolTip());
  };
  follow();
  button->setFocusPolicy(Qt::TabFocus);
  QObject::connect(action, &QAction::changed, button, follow);
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  return button;
}

QVBoxLayout* make_column(QWidget* parent, QMargins margins, int spacing) {
  return make_layout<QVBoxLayout>(parent, margins, spacing);
}

QHBoxLayout* make_row(QWidget* parent, QMargins margins, int spacing) {
  return make_layout<QHBoxLayout>(parent, margins, spacing);
}

void set_style_property(QWidget* widget, const char* name, const QVariant& value) {
  widget->setProperty(name, value);
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
  widget->update();
}

void scale_font(QWidget* widget, double factor, bool bold) {
  QFont font = widget->font();
  font.setPointSizeF(font.pointSizeF() * factor);
  font.setBold(bold);
  widget->setFont(font);
}

void fill_with_surface(QWidget* widget) {
  widget->setAttribute(Qt::WA_StyledBackground);
  widget->setProperty("surface", true);
}

bool claims_copy_key(QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride) return false;
  if (!static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy)) return false;
  event->accept();
  return true;
}

ElidedLabel::ElidedLabel(const char* role, Qt::TextElideMode mode) : mode_(mode) {
  setTextFormat(Qt::PlainText);
  setProperty("role", role);
}

QSize ElidedLabel::minimumSizeHint() const {
  return {0, QLabel::minimumSizeHint().height()};
}

bool ElidedLabel::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip && toolTip().isEmpty() && sizeHint().width() > width()) {
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plain_tooltip(text()), this);
    return true;
  }
  return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.drawText(contentsRect(), static_cast<int>(alignment()),
                   fontMetrics().elidedText(text(), mode_, contentsRect().width() + 1));
}

}  // namespace tare::ui
