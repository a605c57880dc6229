// Spends bytes where they remove most error. Each weight has a ladder of choices, and errors add
// up. Starting from the smallest choices, the step that removes most error for each byte is taken
// first:
//
//   error
//     | *                     each step gives one weight more bits
//     |  *
//     |    *  .
//     |          *  .    *
//     +--------------------- bytes
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tare {

class Allocation {
 public:
  struct Rung {
    int64_t bytes = 0;
    double error = 0;
  };
  /// For each weight, an index into its ladder.
  using Picks = std::vector<size_t>;

  /// No ladder is empty, and every error is finite.
  explicit Allocation(std::vector<std::vector<Rung>> ladders);

  /// The smallest choices, if even those take more.
  Picks within_bytes(int64_t bytes) const;
  /// The most exact choices, if even those have more.
  Picks within_error(double error) const;
  Rung total(const Picks& picks) const;
  /// The totals from the smallest choices on, after each step.
  std::vector<Rung> curve() const;

 private:
  struct Step {
    size_t weight = 0;
    size_t from = 0;
    size_t to = 0;
    int64_t cost = 0;
    double gain = 0;
  };

  std::vector<std::vector<Rung>> ladders_;
  Picks smallest_;
  /// Best first.
  std::vector<Step> steps_;
};

}  // namespace tare
