#include "ui/graph/graph_export.h"

#include <QFileDialog>
#include <QMessageBox>

#include "ui/common/text.h"
#include "ui/graph/paint/picture_file.h"

namespace tare::ui {

GraphExport::GraphExport(GraphSession& session, GraphCanvas& canvas)
    : QObject(&canvas), session_(session), canvas_(canvas) {}

std::filesystem::path GraphExport::ask_for_path() {
  const QStringList suffixes{"svg", "png", "pdf"};
  const QStringList filters{tr("SVG image (*.svg)"), tr("PNG image (*.png)"),
                            tr("PDF document (*.pdf)")};
  const std::filesystem::path& model = session_.document().path();
  QFileDialog dialog(&canvas_, tr("Export Graph"), from_path(model.parent_path()));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setNameFilters(filters);
  dialog.setDefaultSuffix(suffixes.front());
  dialog.selectFile((model.empty() ? tr("graph") : from_path(model.stem())) + ".svg");
  connect(&dialog, &QFileDialog::filterSelected, this, [&](const QString& filter) {
    dialog.setDefaultSuffix(suffixes.value(filters.indexOf(filter)));
  });
  return dialog.exec() == QDialog::Accepted ? to_path(dialog.selectedFiles().value(0)) : "";
}

void GraphExport::ask_and_write(Part part) {
  const std::filesystem::path path = ask_for_path();
  const ScenePtr scene = session_.scene();
  if (path.empty() || !scene) return;
  const GraphNavigator& navigator = canvas_.navigator();
  const bool whole = part == Part::whole_graph;
  Appearance look = session_.appearance();
  look.select(*scene, {});
  jobs_.remove_if([](const Job& earlier) { return !earlier.running(); });
  Job& job = jobs_.emplace_back(session_.document().jobs(), tr("Exporting the graph"));
  job.start(
      [scene, look, path, area = whole ? scene->bounds() : navigator.visible(),
       zoom = whole ? 1 : navigator.camera().zoom](Progress& progress) {
        write_picture(*scene, look, area, zoom, path, progress);
        return true;
      },
      [](bool) {}, [this](const JobFailure& failure) { report(failure); });
}

void GraphExport::report(const JobFailure& failure) {
  if (failure.cancelled) return;
  auto* box = new QMessageBox(QMessageBox::Warning, tr("The Graph Was Not Exported"), {},
                              QMessageBox::Ok, &canvas_);
  box->setTextFormat(Qt::PlainText);
  box->setText(sentence(failure.message));
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
}

}  // namespace tare::ui
