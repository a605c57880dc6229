// Adds up, sample by sample, how one model's outputs differ from the original's.
#pragma once

#include <map>

#include "core/measure/error_meter.h"
#include "core/measure/trial.h"

namespace tare {

/// The error of each output over all samples.
class ErrorTally {
 public:
  ErrorTally(const Model& original, const std::map<std::string, Measure>& chosen,
             const Decoder* decoder);

  /// Leaves out outputs that are missing, or have another shape. Returns this sample's worst error.
  double add(const SampleRun& reference, const SampleRun& found, Progress& progress);
  /// Sets the measure, the error and the agreement.
  void report(OutputComparison& output) const;
  double error_of(const std::string& output) const;

 private:
  /// The items of a sequence join as they come.
  std::map<std::string, ErrorMeter> meters_;
  const Decoder* decoder_;
  ErrorMeter next_step_;
};

/// The worst figures of each output, element by element.
class ElementTally {
 public:
  using ToleranceOf = std::function<Tolerance(const std::string& output)>;

  void add(const NamedArrays& reference, const NamedArrays& found, const ToleranceOf& tolerance_of,
           Progress& progress);
  /// A new one if there is none.
  OutputComparison& operator[](const std::string& output);

  /// In the order of the original's.
  std::vector<OutputComparison> outputs;

 private:
  std::map<std::string, size_t> places_;
};

}  // namespace tare
