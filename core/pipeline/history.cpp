#include "core/pipeline/history.h"

#include <algorithm>

namespace tare {

History History::after(const Outcome& outcome) const {
  History longer = *this;
  longer.steps_.insert(longer.steps_.end(), outcome.steps.begin(), outcome.steps.end());
  longer.model_ = outcome.model;
  return longer;
}

History History::after_edit(Snapshot edited) const {
  History longer = *this;
  longer.steps_.push_back({.model = edited});
  longer.model_ = std::move(edited);
  return longer;
}

Fidelity History::fidelity() const {
  Fidelity loosest = Fidelity::exact;
  for (const Step& step : steps_) {
    if (step.pass != nullptr) loosest = std::max(loosest, step.pass->fidelity);
  }
  return loosest;
}

std::vector<const Pass*> History::lossy_passes() const {
  std::vector<const Pass*> passes;
  for (const Step& step : steps_) {
    if (step.pass != nullptr && step.pass->fidelity == Fidelity::lossy &&
        std::ranges::count(passes, step.pass) == 0)
      passes.push_back(step.pass);
  }
  return passes;
}

bool History::has_edits() const {
  return std::ranges::count(steps_, nullptr, &Step::pass) > 0;
}

std::vector<History> History::between_edits() const {
  std::vector<History> parts{History(opened_)};
  for (const Step& step : steps_) {
    if (step.pass == nullptr) {
      parts.emplace_back(step.model);
    } else {
      parts.back().steps_.push_back(step);
      parts.back().model_ = step.model;
    }
  }
  std::erase_if(parts, [](const History& part) { return part.steps_.empty(); });
  return parts;
}

bool History::is_lossier_than(const History& other) const {
  return std::ranges::any_of(steps_, [&](const Step& step) {
    return step.pass != nullptr && step.pass->fidelity == Fidelity::lossy &&
           std::ranges::count(other.steps_, step.model, &Step::model) == 0;
  });
}

}  // namespace tare
