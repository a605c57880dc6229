// An output's error: one number over all samples, near 0 when good. About 0.01 is hard to notice,
// 0.1 shows, and 1 is another model.
//
//   scores   the mean KL divergence in nats, over rows of classes or tokens
//   noise    noise power over signal power, taken so that large columns cannot hide small ones
//   labels   the share that changed
#pragma once

#include <map>
#include <optional>

#include "core/ir/model.h"
#include "core/measure/comparison.h"

namespace tare {

/// What the graph and the names suggest. The values have the last word.
struct ScoreHint {
  bool may_be_scores = false;
  /// Nothing but a last product suggests it, as it would for a regression.
  bool is_weak = false;
  /// That of the classes.
  std::optional<int64_t> axis;
  /// A choice is made among its values, so what a whole row has in common is no signal.
  bool is_chosen_from = false;
};

ScoreHint score_hint(const Model& model, ValueId output);

class ErrorMeter {
 public:
  /// Unless a measure is `chosen`, the hint and the first reference decide.
  explicit ErrorMeter(ScoreHint hint = {}, std::optional<Measure> chosen = {})
      : hint_(hint), measure_(chosen), is_chosen_(chosen.has_value()) {}

  /// They have one shape. Returns the error of this pair alone.
  double add(const Tensor& reference, const Tensor& found, Progress& progress);

  /// Nothing before the first element.
  std::optional<double> error() const;
  /// Sets the measure, the error and the agreement.
  void report(OutputComparison& output) const;

 private:
  struct Power {
    double noise = 0;
    double signal = 0;
  };
  /// Along one axis, the powers at each index.
  using Slices = std::vector<Power>;

  void decide(const Tensor& reference, Progress& progress);
  double add_scores(const Tensor& reference, const Tensor& found, Progress& progress);
  double add_noise(const Tensor& reference, const Tensor& found, Progress& progress);
  double add_labels(const Tensor& reference, const Tensor& found);
  double noise_error() const;
  bool has_hidden_shift() const;

  ScoreHint hint_;
  std::optional<Measure> measure_;
  bool is_chosen_ = false;
  std::optional<bool> are_probabilities_;
  /// Rows for scores, and elements otherwise.
  uint64_t count_ = 0;
  /// Rows with another best class, or labels that differ.
  uint64_t changed_ = 0;
  double divergence_ = 0;
  double entropy_ = 0;
  Power power_;
  /// By axis. One whose length has varied has no slices.
  std::map<size_t, Slices> slices_;
  /// Values from 0 to 1 are shares of one scale, and a small one matters little.
  bool is_within_unit_ = true;
  /// An infinity has become an ordinary number.
  bool has_lost_infinity_ = false;
};

}  // namespace tare
