// The two graphs of a comparison, side by side. The one that the user touched last leads: the
// other opens the same layers, selects the same thing, and keeps it at the same place in its view.
#pragma once

#include <QWidget>
#include <array>

#include "ui/document/comparison.h"
#include "ui/graph/scene/nested_graph.h"

namespace tare::ui {

class GraphSession;
class Jobs;

class LinkedGraphs : public QWidget {
  Q_OBJECT

 public:
  /// The layouts run in `jobs`, and cancelling either stops both.
  explicit LinkedGraphs(Jobs& jobs);
  ~LinkedGraphs() override;

  /// May be null. Goes to the largest difference.
  void set_comparison(ComparisonPtr comparison, const std::array<QString, 2>& titles = {});
  void reveal(const Difference& difference);
  void reveal(size_t side, const Selection& selection);
  void reveal_layer(const std::string& path);
  void set_all_open(bool open);
  void fit();

  /// 0 is the left side.
  GraphSession& session(size_t side) const;

 signals:
  void selection_changed();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Side;

  void link(size_t side);
  Subject counterpart(const Subject& subject) const;
  void follow_folding();
  void follow_selection();
  void follow_camera();

  ComparisonPtr comparison_;
  std::array<std::unique_ptr<Side>, 2> sides_;
  size_t leader_ = 0;
};

}  // namespace tare::ui
