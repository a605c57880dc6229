// The few outcomes that users ask for without knowing any pass, and the recipe behind each.
#pragma once

#include <array>
#include <optional>

#include "core/pipeline/optimize.h"

namespace tare::commands {

/// From the most faithful to the least. `fit` is the best model of a given size.
enum class Goal : uint8_t { identical, simplified, half, quarter, smallest, fit };

/// Those that need no size.
inline constexpr std::array fixed_goals{Goal::identical, Goal::simplified, Goal::half,
                                        Goal::quarter, Goal::smallest};

/// `base` with the goal's passes and budget. Its target, options and keep list stay.
Recipe with_goal(Recipe base, Goal goal, SizeLimit size = {});
/// Nothing for passes that the user chose one by one.
std::optional<Goal> goal_of(const Recipe& recipe);

/// Whether a recipe promises nothing but a smaller file: no other opset or shape, and no cures.
bool only_saves_bytes(const Recipe& recipe);
/// Whether such a recipe has saved next to nothing.
bool is_useless_copy(const Recipe& recipe, const Outcome& outcome);

/// How large would the result be? For a lossy one this is an estimate, which rounds no weight.
struct PriceRequest {
  Snapshot model;
  Recipe recipe;
  std::filesystem::path destination;
  WriteOptions storage;
};

struct PriceResult {
  uint64_t before_bytes = 0;
  uint64_t after_bytes = 0;
};

PriceResult run(const PriceRequest& request, Progress& progress);

struct Advice {
  Goal goal = Goal::half;
  PriceResult price;
};

/// The most faithful goal after `identical` that saves a tenth or more, if any does.
std::optional<Advice> next_goal(const PriceRequest& request, Progress& progress);

}  // namespace tare::commands
