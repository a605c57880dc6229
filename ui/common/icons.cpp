#include "ui/common/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

// The macro cannot be used inside a namespace.
static void register_tare_resources() {
  Q_INIT_RESOURCE(tare);
}

namespace tare::ui {
namespace {

class TintedIconEngine : public QIconEngine {
 public:
  TintedIconEngine(QString path, QColor Theme::* colour)
      : path_(std::move(path)), colour_(colour) {}

  QIconEngine* clone() const override { return new TintedIconEngine(path_, colour_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(rect,
                        pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State) override {
    const QColor colour =
        mode == QIcon::Disabled ? blend(theme().muted, theme().window, 0.5F) : theme().*colour_;
    const QString key = path_ + colour.name() + QString::number(size.width());
    QPixmap picture;
    if (size.isEmpty() || QPixmapCache::find(key, &picture)) return picture;

    picture = QPixmap(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    QSvgRenderer(path_).render(&painter);
    painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
    painter.fillRect(picture.rect(), colour);
    painter.end();
    QPixmapCache::insert(key, picture);
    return picture;
  }

 private:
  QString path_;
  QColor Theme::* colour_;
};

}  // namespace

QIcon icon(const QString& name, QColor Theme::* colour) {
  load_resources();
  return QIcon(new TintedIconEngine(":/icons/" + name + ".svg", colour));
}

QIcon application_icon() {
  load_resources();
  return QIcon(":/icons/tare.svg");
}

void load_resources() {
  [[maybe_unused]] static const bool loaded = (register_tare_resources(), true);
}

}  // namespace tare::ui
