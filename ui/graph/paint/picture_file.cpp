#include "ui/graph/paint/picture_file.h"

#include <QImage>
#include <QPageSize>
#include <QPaintEngine>
#include <QPdfWriter>
#include <QSaveFile>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/graph/paint/painter_surface.h"
#include "ui/graph/paint/scene_painter.h"
#include "ui/graph/paint/svg_surface.h"

namespace tare::ui {
namespace {

/// QPainter cannot draw on a longer image.
constexpr double longest_png_side = 32'767;
constexpr double most_png_pixels = 200e6;
constexpr double most_doubled_png_pixels = 64e6;
/// PDF viewers take pages of up to 200 inches. A longer graph is shrunk, while zooming in on the
/// page can still make up for that.
constexpr double longest_pdf_side = 14'400;
constexpr double least_pdf_scale = 0.1;
constexpr int rows_per_band = 256;

/// Stops Qt's encoders, which know of no cancel, by refusing what they write. A failed write is
/// kept from them, because the PNG encoder would print its own message and leak. A short write is
/// a failure too, which QSaveFile overlooks.
class PictureFile : public QSaveFile {
 public:
  PictureFile(const std::filesystem::path& path, const Progress& progress)
      : QSaveFile(from_path(path)), progress_(progress) {}

  const Progress* progress() const { return &progress_; }
  /// The cause of the first write that failed.
  const std::optional<QString>& failure() const { return failure_; }

 protected:
  qint64 writeData(const char* data, qint64 size) override {
    if (progress_.cancelled()) return -1;
    for (qint64 done = 0; done < size && !failure_;) {
      const qint64 count = QSaveFile::writeData(data + done, size - done);
      if (count <= 0) failure_ = errorString();
      done += count;
    }
    return size;
  }

 private:
  const Progress& progress_;
  std::optional<QString> failure_;
};

[[noreturn]] void refuse_size(QSizeF size, std::string_view format, std::string_view limit) {
  fail("the picture would be {} × {} pixels, too large for {} ({}); use SVG, or fold some layers",
       format_count(std::llround(size.width())), format_count(std::llround(size.height())), format,
       limit);
}

void paint_on(QPaintDevice& device, const Scene& scene, const Appearance& look,
              const Viewport& viewport, double scale) {
  QPainter painter(&device);
  if (!painter.isActive()) fail("cannot draw the picture");
  // The first touch of a large image's memory is slow, so it is filled in bands.
  const bool on_pixels = painter.paintEngine()->type() == QPaintEngine::Raster;
  const int band = on_pixels ? rows_per_band : device.height();
  for (int top = 0; top < device.height(); top += band) {
    viewport.progress->check();
    painter.fillRect(0, top, device.width(), band, look.colours.theme.canvas);
  }
  painter.scale(scale, scale);
  painter.translate(-viewport.visible.topLeft());
  TextCache texts;
  PainterSurface surface(painter, viewport.visible, texts);
  paint_scene(surface, scene, look, viewport);
}

bool write_svg(const Scene& scene, const Appearance& look, const QRectF& area, PictureFile& out) {
  SvgSurface surface(area, look.colours.theme.canvas, out);
  paint_scene(surface, scene, look, {.visible = area, .progress = out.progress()});
  return surface.finish();
}

bool write_png(const Scene& scene, const Appearance& look, const QRectF& area, double zoom,
               PictureFile& out) {
  const auto fits = [&](double scale, double most_pixels) {
    const QSizeF size = area.size() * scale;
    return std::max(size.width(), size.height()) <= longest_png_side &&
           size.width() * size.height() <= most_pixels;
  };
  if (!fits(zoom, most_png_pixels)) {
    refuse_size(area.size() * zoom, "PNG", "at most 32,767 a side and 200 million in all");
  }
  const double scale = fits(2 * zoom, most_doubled_png_pixels) ? 2 * zoom : zoom;
  QImage image((area.size() * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
  if (image.isNull()) fail("there is not enough memory for the picture");
  paint_on(image, scene, look, {.visible = area, .zoom = scale, .progress = out.progress()}, scale);
  return image.save(&out, "PNG");
}

void write_pdf(const Scene& scene, const Appearance& look, const QRectF& area, PictureFile& out) {
  const double scale = std::min(1.0, longest_pdf_side / std::max(area.width(), area.height()));
  if (scale < least_pdf_scale) refuse_size(area.size(), "a PDF page", "at most 144,000 a side");
  QPdfWriter writer(&out);
  writer.setCreator("Tare");
  writer.setResolution(72);
  writer.setPageLayout({QPageSize(area.size() * scale, QPageSize::Point, {}, QPageSize::ExactMatch),
                        QPageLayout::Portrait,
                        {}});
  paint_on(writer, scene, look, {.visible = area, .progress = out.progress()}, scale);
}

}  // namespace

PictureFormat picture_format(const std::filesystem::path& path) {
  const QString suffix = from_path(path.extension()).toLower();
  if (suffix == ".svg") return PictureFormat::svg;
  if (suffix == ".png") return PictureFormat::png;
  if (suffix == ".pdf") return PictureFormat::pdf;
  fail<UsageError>("{}: a picture's name must end in .svg, .png or .pdf", printable(path.string()));
}

void write_picture(const Scene& scene, const Appearance& look, const QRectF& area, double zoom,
                   const std::filesystem::path& path, Progress& progress) {
  const PictureFormat format = picture_format(path);
  PictureFile file(path, progress);
  // Qt 6.4's commit() would rename the file into place even if writing out its buffer failed.
  bool written = file.open(QIODevice::WriteOnly | QIODevice::Unbuffered);
  if (written && format == PictureFormat::svg) written = write_svg(scene, look, area, file);
  if (written && format == PictureFormat::png) written = write_png(scene, look, area, zoom, file);
  if (written && format == PictureFormat::pdf) write_pdf(scene, look, area, file);
  progress.commit();
  if (!written || file.failure() || !file.commit()) {
    fail("cannot write {}: {}", printable(path.string()),
         file.failure().value_or(file.errorString()).toStdString());
  }
}

}  // namespace tare::ui
