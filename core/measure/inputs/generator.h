// Makes up values for one input, by what its name, its type and its readers say that it is.
#pragma once

#include <functional>
#include <random>

#include "core/measure/inputs/usage.h"

namespace tare {

class InputGenerator {
 public:
  struct Request {
    Dims dims;
    /// Which sample it is for. Each has other values.
    size_t number = 0;
    /// Which of usage.branch_values to take, counted round.
    size_t branch = 0;
    /// For lengths: that of their signal, if the model has one.
    std::optional<int64_t> full_length;
  };

  /// Throws an Error if no sample can be made for such an input.
  InputGenerator(const std::vector<ModelInput>& inputs, const ModelInput& input, InputUsage usage);

  const ModelInput& input() const { return *input_; }
  /// How many values it takes to try each branch that it chooses; at least 1.
  size_t branch_count() const { return std::max<size_t>(1, usage_.branch_values.size()); }
  /// Leaves only the likeliest of those values.
  void keep_first_branch();

  TensorPtr generate(const Request& request) const;

 private:
  using Values = std::function<double(uint64_t index)>;

  TensorPtr words(const Dims& dims, std::mt19937_64& random) const;
  Values mask_values(const Dims& dims) const;
  Values float_values(const Request& request, std::mt19937_64& random) const;
  Values integer_values(const Request& request, std::mt19937_64& random) const;
  /// From -1 to 1. Null unless the input is an image.
  Values picture_values(const Dims& dims, std::mt19937_64& random) const;

  const ModelInput* input_;
  ElementType type_;
  InputUsage usage_;
  bool is_waveform_;
  /// No other input can make two samples differ.
  bool is_alone_;
};

}  // namespace tare
