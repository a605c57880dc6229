#include "ui/shell/welcome_view.h"

#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

constexpr int recent_row_height = 28;

/// A file's name, and after it its folder in grey.
class RecentFileDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    if (option.state & (QStyle::State_MouseOver | QStyle::State_HasFocus)) {
      painter->fillRect(option.rect, theme().hover);
    }
    QRect area = option.rect.adjusted(8, 0, -8, 0);
    const auto write = [&](const QString& text, const QColor& colour) {
      const QString shown = option.fontMetrics.elidedText(text, Qt::ElideMiddle, area.width());
      painter->setPen(colour);
      painter->drawText(area, Qt::AlignVCenter, shown);
      area.setLeft(area.left() + option.fontMetrics.horizontalAdvance(shown) + 14);
    };
    write(index.data().toString(), theme().accent);
    write(display(to_path(index.data(Qt::UserRole).toString()).parent_path().string()),
          theme().muted);
  }

  QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override {
    return {0, recent_row_height};
  }
};

}  // namespace

WelcomeView::WelcomeView(QAction* open, QAction* open_folder, RecentFiles& recent)
    : invitation_(make_label({}, "muted")),
      recent_heading_(make_label(tr("Recent"), "heading")),
      recent_(new QListWidget) {
  QLabel* logo = make_label();
  logo->setPixmap(application_icon().pixmap(64));
  QLabel* name = make_label(tr("Tare"));
  scale_font(name, 2.2);

  recent_heading_->setContentsMargins(8, 14, 0, 0);
  recent_->setObjectName("recent_files");
  recent_->setAccessibleName(tr("Recent files"));
  recent_->setItemDelegate(new RecentFileDelegate(recent_));
  recent_->viewport()->setAttribute(Qt::WA_Hover);
  recent_->viewport()->setCursor(Qt::PointingHandCursor);
  const auto choose = [this](const QListWidgetItem* item) {
    emit file_chosen(item->data(Qt::UserRole).toString());
  };
  connect(recent_, &QListWidget::itemClicked, this, choose);
  connect(recent_, &QListWidget::itemActivated, this, choose);

  auto* content = new QWidget;
  content->setFixedWidth(520);
  QVBoxLayout* column = make_column(content, {}, 6);
  column->addWidget(logo, 0, Qt::AlignHCenter);
  column->addWidget(name, 0, Qt::AlignHCenter);
  column->addWidget(
      make_label(tr("See what is in an ONNX model, and make it smaller without breaking it."),
                 "muted"),
      0, Qt::AlignHCenter);
  column->addSpacing(18);
  column->addWidget(make_drop_zone(open, open_folder));
  column->addWidget(recent_heading_);
  column->addWidget(recent_);
  make_column(this, {12, 12, 12, 36})->addWidget(content, 0, Qt::AlignCenter);

  connect(&recent, &RecentFiles::changed, this, &WelcomeView::list_recent_files);
  list_recent_files();
  set_opening(false);
}

QWidget* WelcomeView::make_drop_zone(QAction* open, QAction* open_folder) {
  QPushButton* button = make_button(open, tr("Open a Model…"));
  button->setProperty("primary", true);
  auto* zone = new QFrame;
  zone->setObjectName("drop_zone");
  QVBoxLayout* column = make_column(zone, {20, 30, 20, 26}, 12);
  QHBoxLayout* buttons = make_row(nullptr, {}, 8);
  buttons->addStretch();
  buttons->addWidget(button);
  buttons->addWidget(make_button(open_folder, tr("Open a Folder…")));
  buttons->addStretch();
  column->addLayout(buttons);
  column->addWidget(invitation_, 0, Qt::AlignHCenter);
  return zone;
}

void WelcomeView::set_opening(bool opening) {
  invitation_->setText(opening ? tr("Opening…") : tr("or drop .onnx files or a folder here"));
}

void WelcomeView::list_recent_files() {
  recent_->clear();
  for (const QString& path : RecentFiles::paths()) {
    auto* item = new QListWidgetItem(file_name(to_path(path)), recent_);
    item->setData(Qt::UserRole, path);
    item->setToolTip(plain_tooltip(path));
  }
  recent_->setMaximumHeight(recent_->count() * recent_row_height + 2);
  recent_->setVisible(recent_->count() > 0);
  recent_heading_->setVisible(recent_->count() > 0);
}

}  // namespace tare::ui
