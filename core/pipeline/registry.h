// The passes and presets that the command line and the window offer.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/rewrite/pass.h"

namespace tare {

struct Preset {
  std::string_view name;
  std::string_view promise;
  std::vector<const Pass*> passes;
};

inline constexpr std::string_view default_preset = "lossless";

/// In the order in which they run.
std::span<const Pass* const> all_passes();
std::span<const Preset> all_presets();

/// These throw a UsageError that lists the names that exist.
const Pass& find_pass(std::string_view name);
const Preset& find_preset(std::string_view name);

/// Each of them once.
std::vector<const Pass*> in_running_order(const std::vector<const Pass*>& wanted);

struct PassChoice {
  /// If it is empty, the default.
  std::string preset;
  /// Replaces the preset's passes if it is not empty.
  std::vector<std::string> only;
  std::vector<std::string> with;
  std::vector<std::string> skip;
};

/// The chosen passes in running order.
std::vector<const Pass*> choose_passes(const PassChoice& choice);

}  // namespace tare
