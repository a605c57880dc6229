// Measures what one change does to a model's outputs, without loading the model again. The weights
// in question become inputs that have a default, so a run can give one of them other values; and a
// tap can give a node a rounded input.
#pragma once

#include "core/measure/choices.h"
#include "core/measure/output_tally.h"

namespace tare {

struct Perturbation {
  /// By weight: what it is instead.
  std::map<ValueId, TensorPtr> weights;
  /// One of the prober's taps, and for each sample what to impose there.
  std::optional<size_t> tap;
  std::vector<std::vector<TensorPtr>> imposed;
};

class Prober {
 public:
  /// `choices` are those of `model`, on which every probe follows the unchanged model. Throws
  /// ModelRejected if the model does not run this way.
  Prober(const Snapshot& model, std::span<const ValueId> weights, std::vector<Tap> taps,
         const Choices& choices, std::vector<Sample> samples,
         const std::map<std::string, Measure>& measures, Backend& backend, Progress& progress);

  /// False for one in a function, which no input reaches.
  bool can_replace(ValueId weight) const { return input_names_.contains(weight); }
  /// The worst output's, as a verification takes it. Infinite for a NaN, or if the model fails.
  double error_of(const Perturbation& change);

 private:
  void open_weights(std::span<const ValueId> weights);

  Snapshot model_;
  Choices choices_;
  std::vector<Sample> samples_;
  const std::map<std::string, Measure>& measures_;
  Progress& progress_;
  std::map<ValueId, std::string> input_names_;
  std::unique_ptr<Session> session_;
  std::vector<SampleRun> references_;
};

}  // namespace tare
