// Estimates of run-time memory and work, all for the one set of input sizes that the user chose.
#pragma once

#include <QObject>
#include <array>
#include <optional>

#include "core/analysis/cost/cost.h"
#include "ui/document/optimizer.h"
#include "ui/document/size_analysis.h"

namespace tare::ui {

using EstimatePtr = std::shared_ptr<const CostEstimate>;

class Costs : public QObject {
  Q_OBJECT

 public:
  Costs(Document& document, Optimizer& optimizer, SizeAnalysis& analysis, QObject* parent);

  /// Of the document's model, of the preview, and of the model after all fixes. Each is null until
  /// it is known, and stays as it was while it is made again for other sizes.
  const EstimatePtr& now() const { return tracks_[0].estimate; }
  const EstimatePtr& previewed() const { return tracks_[1].estimate; }
  const EstimatePtr& fixed() const { return tracks_[2].estimate; }
  /// Why now() is null, if it will stay so.
  const std::optional<JobFailure>& failure() const { return tracks_[0].failure; }

  void choose_size(const std::string& dimension, int64_t size);
  /// Starts again what failed or was cancelled.
  void retry();

 signals:
  void changed();

 private:
  struct Track {
    Job job;
    Snapshot model;
    EstimatePtr estimate;
    std::optional<JobFailure> failure;
  };

  void follow(Track& track, const Snapshot& model);
  void estimate(Track& track);

  InputSizes chosen_;
  std::array<Track, 3> tracks_;
};

/// "For batch = 1, sequence = 16.", or nothing if every input has a fixed shape.
QString sizes_text(const CostEstimate& estimate);

/// `text` is how `amount` would be shown. For a lower bound, gives "at least TEXT", or "unknown"
/// if the amount is 0.
QString estimate_text(const QString& text, uint64_t amount, bool is_lower_bound);

}  // namespace tare::ui
