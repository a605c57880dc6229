#include "core/measure/output_tally.h"

#include <algorithm>

namespace tare {
namespace {

bool have_one_form(const TensorPtr& left, const TensorPtr& right) {
  return left && right && left->type == right->type && left->dims == right->dims;
}

}  // namespace

ErrorTally::ErrorTally(const Model& original, const std::map<std::string, Measure>& chosen,
                       const Decoder* decoder)
    : decoder_(decoder), next_step_({.may_be_scores = true}) {
  for (const ValueInfo& output : *original.graph(main_graph).outputs) {
    const std::string& name = original.value(output.value).name;
    const auto measure = chosen.find(name);
    meters_.try_emplace(name, score_hint(original, output.value),
                        measure == chosen.end() ? std::nullopt : std::optional(measure->second));
  }
}

double ErrorTally::add(const SampleRun& reference, const SampleRun& found, Progress& progress) {
  const bool has_next_step = have_one_form(reference.next_logits, found.next_logits);
  double worst =
      has_next_step ? next_step_.add(*reference.next_logits, *found.next_logits, progress) : 0;
  for (const auto& [name, expected] : reference.outputs) {
    const TensorPtr value = array_named(found.outputs, name);
    if (have_one_form(expected, value) && !(has_next_step && decoder_->is_cache(name)))
      worst = std::max(worst, meters_[name].add(*expected, *value, progress));
  }
  return worst;
}

void ErrorTally::report(OutputComparison& output) const {
  const auto own = meters_.find(output.name);
  if (own != meters_.end()) own->second.report(output);
  if (decoder_ == nullptr || !decoder_->is_cache(output.name) || !next_step_.error()) return;
  next_step_.report(output);
  output.measure = Measure::cache;
}

double ErrorTally::error_of(const std::string& output) const {
  OutputComparison figures{output};
  report(figures);
  return figures.error.value_or(0);
}

void ElementTally::add(const NamedArrays& reference, const NamedArrays& found,
                       const ToleranceOf& tolerance_of, Progress& progress) {
  for (const auto& [name, expected] : reference) {
    const TensorPtr value = array_named(found, name);
    (*this)[name].merge(value ? compare_outputs(*expected, *value, tolerance_of(name), progress)
                              : OutputComparison{.mismatch = "it is missing", .close = false});
  }
  for (const auto& [name, extra] : found) {
    if (!array_named(reference, name))
      (*this)[name].merge({.mismatch = "the original does not have it", .close = false});
  }
}

OutputComparison& ElementTally::operator[](const std::string& output) {
  const auto [place, is_new] = places_.try_emplace(output, outputs.size());
  return is_new ? outputs.emplace_back(OutputComparison{output}) : outputs[place->second];
}

}  // namespace tare
