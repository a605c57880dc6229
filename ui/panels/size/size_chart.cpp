#include "ui/panels/size/size_chart.h"

#include <qcustomplot.h>

#include "ui/common/text.h"

namespace tare::ui {
namespace {

template <typename Ticker>
class SizeTicker : public Ticker {
 protected:
  double getTickStep(const QCPRange& range) override {
    return std::max(1.0, std::ceil(Ticker::getTickStep(range)));
  }

  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                       int /*precision*/) override {
    // The tick after the last that shows is labelled too, and may lie beyond any size.
    const QString text = size_text(static_cast<uint64_t>(std::clamp(tick, 0.0, 1.8e19)));
    return QString(text).replace(".00 ", " ").replace(".0 ", " ");
  }
};

}  // namespace

SizeChart::SizeChart(const QString& name) : Chart(name) {
  setFocusPolicy(Qt::StrongFocus);
  plot_->installEventFilter(this);
}

void SizeChart::show_sizes(QCPAxis* axis, uint64_t most) {
  axis->setTicker(QSharedPointer<SizeTicker<QCPAxisTicker>>::create());
  axis->setRange(0, std::max(1.0, static_cast<double>(most)) * 1.04);
}

void SizeChart::show_size_decades(QCPAxis* axis, double least, double most) {
  axis->setScaleType(QCPAxis::stLogarithmic);
  axis->setTicker(QSharedPointer<SizeTicker<QCPAxisTickerLog>>::create());
  axis->setRange(least * 0.9, most * 1.01);
}

void SizeChart::focusInEvent(QFocusEvent* event) {
  const bool by_key =
      event->reason() == Qt::TabFocusReason || event->reason() == Qt::BacktabFocusReason;
  if (!by_key || current_ || item_count() == 0) return;
  current_ = 0;
  redraw();
}

QString SizeChart::tooltip_at(double x, double y) const {
  const std::optional<size_t> item = item_at(x, y);
  return item ? plain_tooltip(describe_item(*item)) : QString();
}

void SizeChart::pick(size_t item) {
  current_ = item;
  setAccessibleDescription(describe_item(item));
  redraw();
  emit picked(item);
}

bool SizeChart::eventFilter(QObject* /*watched*/, QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::Wheel) {
    event->ignore();  // The plot would keep it from scrolling the page.
    return true;
  }
  if (type != QEvent::MouseButtonPress && type != QEvent::MouseButtonDblClick) return false;
  const QPointF point = static_cast<QMouseEvent*>(event)->position();
  const std::optional<size_t> item =
      item_at(plot_->xAxis->pixelToCoord(point.x()), plot_->yAxis->pixelToCoord(point.y()));
  if (item) pick(*item);
  if (item && type == QEvent::MouseButtonDblClick) emit activated(*item);
  return true;
}

void SizeChart::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const size_t count = item_count();
  if (count > 0 && (key == Qt::Key_Down || key == Qt::Key_Right)) {
    pick(current_ ? std::min(*current_ + 1, count - 1) : 0);
  } else if (count > 0 && (key == Qt::Key_Up || key == Qt::Key_Left)) {
    pick(current_ > 0U ? *current_ - 1 : 0);
  } else if (current_ && (key == Qt::Key_Return || key == Qt::Key_Enter)) {
    emit activated(*current_);
  } else {
    Chart::keyPressEvent(event);
  }
}

}  // namespace tare::ui
