#include "ui/common/state_stack.h"

#include "ui/common/widgets.h"

namespace tare::ui {

StateStack::StateStack(QWidget* content)
    : title_(make_paragraph({}, "heading")),
      detail_(make_paragraph({}, "muted")),
      retry_(new QPushButton(tr("Try Again"))) {
  auto* message = new QWidget;
  fill_with_surface(message);
  title_->setAlignment(Qt::AlignCenter);
  detail_->setAlignment(Qt::AlignCenter);
  QVBoxLayout* column = make_column(message, {16, 4, 16, 4}, 6);
  column->addStretch();
  column->addWidget(title_);
  column->addWidget(detail_);
  column->addWidget(retry_, 0, Qt::AlignHCenter);
  column->addStretch();
  retry_->hide();

  addWidget(content);
  addWidget(message);
  connect(retry_, &QPushButton::clicked, this, &StateStack::retry_requested);
}

void StateStack::show_content() {
  setCurrentIndex(0);
}

void StateStack::show_message(const QString& title, const QString& detail, bool can_retry) {
  title_->setText(title);
  detail_->setText(detail);
  detail_->setVisible(!detail.isEmpty());
  retry_->setVisible(can_retry);
  setCurrentIndex(1);
}

}  // namespace tare::ui
