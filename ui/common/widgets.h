// Small widgets that every panel uses. All of them show text as it is, never as markup.
#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

namespace tare::ui {

/// `role` is one of those that resources/theme.qss styles, such as "muted" or "heading".
QLabel* make_label(const QString& text = {}, const char* role = "");
/// A label that wraps, and whose text can be selected.
QLabel* make_paragraph(const QString& text = {}, const char* role = "");
QLineEdit* make_filter(const QString& placeholder);
/// A thin line across a column.
QFrame* make_rule();
QToolButton* make_icon_button(const QString& icon_name, const QString& name);
/// A button that follows an action's state and triggers it.
QPushButton* make_button(QAction* action, const QString& text);

/// Layouts that add no margin or spacing unless asked.
QVBoxLayout* make_column(QWidget* parent = nullptr, QMargins margins = {}, int spacing = 0);
QHBoxLayout* make_row(QWidget* parent = nullptr, QMargins margins = {}, int spacing = 0);

/// Sets a property that the style sheet selects on.
void set_style_property(QWidget* widget, const char* name, const QVariant& value);
void scale_font(QWidget* widget, double factor, bool bold = true);
/// Gives a widget the background of a panel.
void fill_with_surface(QWidget* widget);

/// For the event() of a widget that copies by itself: keeps the key from the window's action.
bool claims_copy_key(QEvent* event);

/// One line that is cut in the middle when it does not fit, and then has all of it as a tooltip.
class ElidedLabel : public QLabel {
 public:
  explicit ElidedLabel(const char* role = "", Qt::TextElideMode mode = Qt::ElideMiddle);

  QSize minimumSizeHint() const override;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  Qt::TextElideMode mode_;
};

}  // namespace tare::ui
