// Exports the graph from the window: asks where to, then writes in the background.
#pragma once

#include <QObject>
#include <filesystem>
#include <list>

#include "ui/graph/graph_canvas.h"

namespace tare::ui {

class GraphExport : public QObject {
  Q_OBJECT

 public:
  enum class Part : uint8_t { whole_graph, view };

  GraphExport(GraphSession& session, GraphCanvas& canvas);

  void ask_and_write(Part part);

 private:
  std::filesystem::path ask_for_path();
  void report(const JobFailure& failure);

  GraphSession& session_;
  GraphCanvas& canvas_;
  /// One for each picture, so that a second export does not drop the first.
  std::list<Job> jobs_;
};

}  // namespace tare::ui
