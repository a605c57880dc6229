#include "ui/common/notice_bar.h"

#include <QPushButton>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

constexpr qsizetype most_notice_lines = 6;

struct NoticeLook {
  const char* name;
  QColor Theme::* colour;
};

NoticeLook look_of(Notice::Kind kind) {
  if (kind == Notice::Kind::success) return {"success", &Theme::good};
  if (kind == Notice::Kind::warning) return {"warning", &Theme::warning};
  return {"error", &Theme::danger};
}

}  // namespace

NoticeBar::NoticeBar()
    : symbol_(new QToolButton),
      title_(make_paragraph()),
      details_(make_paragraph()),
      offer_(new QPushButton),
      other_offer_(new QPushButton) {
  offer_->setObjectName("notice_offer");
  offer_->hide();
  other_offer_->setObjectName("notice_other_offer");
  other_offer_->hide();
  // A copy, since what it does may post the next notice.
  connect(offer_, &QPushButton::clicked, this, [this] { std::function{accept_}(); });
  connect(other_offer_, &QPushButton::clicked, this, [this] { std::function{accept_other_}(); });
  symbol_->setAttribute(Qt::WA_TransparentForMouseEvents);
  symbol_->setFocusPolicy(Qt::NoFocus);
  scale_font(title_, 1);
  QToolButton* dismiss = make_icon_button("close", tr("Dismiss"));
  connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);

  QVBoxLayout* text = make_column(nullptr, {0, 4, 0, 4}, 3);
  text->addWidget(title_);
  text->addWidget(details_);
  QHBoxLayout* row = make_row(this, {8, 5, 8, 5}, 6);
  row->addWidget(symbol_, 0, Qt::AlignTop);
  row->addLayout(text, 1);
  row->addWidget(offer_, 0, Qt::AlignVCenter);
  row->addWidget(other_offer_, 0, Qt::AlignVCenter);
  row->addWidget(dismiss, 0, Qt::AlignTop);
  hide();
}

void NoticeBar::post(const Notice& notice) {
  const NoticeLook look = look_of(notice.kind);
  set_style_property(this, "notice", look.name);
  symbol_->setIcon(icon(look.name, look.colour));
  title_->setText(notice.title);
  setAccessibleName(notice.title);

  QStringList lines = notice.details.mid(0, most_notice_lines);
  const qsizetype rest = notice.details.size() - lines.size();
  if (rest > 0) lines << tr("And %1 more.").arg(count_text(rest));
  details_->setText(lines.join('\n'));
  details_->setToolTip(rest > 0 ? plain_tooltip(notice.details.join('\n')) : QString());
  details_->setVisible(!lines.isEmpty());
  setAccessibleDescription(notice.details.join(' '));
  accept_ = notice.accept;
  offer_->setText(menu_text(notice.offer));
  offer_->setVisible(accept_ != nullptr);
  accept_other_ = notice.accept_other;
  other_offer_->setText(menu_text(notice.other_offer));
  other_offer_->setVisible(accept_other_ != nullptr);
  show();
}

QString NoticeBar::text() const {
  return isHidden() ? QString() : title_->text() + '\n' + details_->text();
}

}  // namespace tare::ui
