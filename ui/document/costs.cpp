#include "ui/document/costs.h"

#include <QStringList>
#include <ranges>

#include "core/base/text.h"

namespace tare::ui {

Costs::Costs(Document& document, Optimizer& optimizer, SizeAnalysis& analysis, QObject* parent)
    : QObject(parent),
      tracks_{{{Job(document.jobs())}, {Job(document.jobs())}, {Job(document.jobs())}}} {
  for (Track& track : tracks_) track.job.set_title(tr("Estimating memory"));
  connect(&document, &Document::model_changed, this, [this, &document](bool fresh) {
    if (fresh) chosen_.clear();
    follow(tracks_[0], document.model());
  });
  connect(&optimizer, &Optimizer::changed, this, [this, &optimizer] {
    follow(tracks_[1], optimizer.preview() ? optimizer.preview()->outcome.model : nullptr);
  });
  connect(&analysis, &SizeAnalysis::changed, this, [this, &analysis] {
    follow(tracks_[2], analysis.remedies() ? analysis.remedies()->fixed : nullptr);
  });
}

void Costs::choose_size(const std::string& dimension, int64_t size) {
  chosen_[dimension] = size;
  // The status bar shows the newest job, and now() is the one that the views wait for.
  for (Track& track : tracks_ | std::views::reverse) estimate(track);
}

void Costs::retry() {
  for (Track& track : tracks_) {
    if (track.failure) estimate(track);
  }
  emit changed();
}

void Costs::follow(Track& track, const Snapshot& model) {
  if (std::exchange(track.model, model) == model) return;
  track.estimate = nullptr;
  estimate(track);
  emit changed();
}

void Costs::estimate(Track& track) {
  track.job.drop();
  track.failure.reset();
  if (!track.model) return;
  track.job.start_into(
      [model = track.model, sizes = chosen_](Progress& progress) {
        return std::make_shared<const CostEstimate>(estimate_cost(*model, sizes, progress));
      },
      track.estimate, track.failure, [this] { emit changed(); });
}

QString sizes_text(const CostEstimate& estimate) {
  QStringList sizes;
  for (const auto& [name, size] : estimate.sizes) {
    sizes << QString::fromStdString(printable(name) + " = " + std::to_string(size));
  }
  return sizes.empty() ? QString() : Costs::tr("For %1.").arg(sizes.join(", "));
}

QString estimate_text(const QString& text, uint64_t amount, bool is_lower_bound) {
  if (!is_lower_bound) return text;
  return amount == 0 ? Costs::tr("unknown") : Costs::tr("at least %1").arg(text);
}

}  // namespace tare::ui
