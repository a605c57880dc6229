#include "core/pipeline/registry.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/error.h"

// Every pass in running order, with the first preset that includes it.
// clang-format off
#define TARE_PASSES(PASS)           \
  PASS(freeze, on_request)          \
  PASS(prune, lossless)             \
  PASS(inline, on_request)          \
  PASS(shapes, on_request)          \
  PASS(unroll, on_request)          \
  PASS(opset, on_request)           \
  PASS(strip_debug, lossless)       \
  PASS(identity, lossless)          \
  PASS(constants, simplify)         \
  PASS(dedup, lossless)             \
  PASS(tie, lossless)               \
  PASS(cse, lossless)               \
  PASS(fold_shapes, lossless)       \
  PASS(constant_if, simplify)       \
  PASS(fold, simplify)              \
  PASS(no_ops, simplify)            \
  PASS(neutral, simplify)           \
  PASS(reshape_targets, simplify)   \
  PASS(chains, simplify)            \
  PASS(fuse_conv, simplify)         \
  PASS(fuse_norms, simplify)        \
  PASS(fuse_gelu, simplify)         \
  PASS(fuse_gemm, simplify)         \
  PASS(attention, on_request)       \
  PASS(sequences, simplify)         \
  PASS(zero_states, simplify)       \
  PASS(size_lists, simplify)        \
  PASS(pairs, simplify)             \
  PASS(transposes, simplify)        \
  PASS(scales, simplify)            \
  PASS(fold_small, simplify)        \
  PASS(regenerate, smallest)        \
  PASS(repack, smallest)            \
  PASS(fp16_clip, on_request)       \
  PASS(sparsify, on_request)        \
  PASS(fit, on_request)             \
  PASS(int4, on_request)            \
  PASS(int8, on_request)            \
  PASS(fp16, on_request)            \
  PASS(narrow, smallest)            \
  PASS(strip_metadata, smallest)    \
  PASS(shorten_names, smallest)     \
  PASS(record_shapes, on_request)
// clang-format on

namespace tare {

#define TARE_DECLARE(name, tier) extern const Pass name##_pass;
TARE_PASSES(TARE_DECLARE)

namespace {

/// Each preset includes the passes of those before it.
enum class Tier : uint8_t { none, lossless, simplify, smallest, on_request };

struct Registration {
  const Pass* pass;
  Tier tier;
};

#define TARE_REGISTER(name, tier) Registration{&name##_pass, Tier::tier},
constexpr std::array registrations{TARE_PASSES(TARE_REGISTER)};

std::vector<const Pass*> passes_up_to(Tier tier) {
  std::vector<const Pass*> passes;
  for (const Registration& each : registrations) {
    if (each.tier <= tier) passes.push_back(each.pass);
  }
  // It spends bytes to save nodes.
  if (tier == Tier::smallest) std::erase(passes, &fold_small_pass);
  return passes;
}

std::vector<const Pass*> exact_passes_that_keep_names() {
  std::vector<const Pass*> passes = passes_up_to(Tier::smallest);
  std::erase_if(passes, [](const Pass* pass) {
    return pass->fidelity != Fidelity::exact || pass->stage == Stage::finish;
  });
  return passes;
}

std::vector<const Pass*> simplify_and(const Pass& pass) {
  std::vector<const Pass*> passes = passes_up_to(Tier::simplify);
  passes.push_back(&pass);
  return passes;
}

template <typename Items, typename NameOf>
const auto& find_named(Items items, std::string_view name, std::string_view kind, NameOf name_of) {
  std::vector<std::string_view> names;
  for (const auto& item : items) {
    if (name_of(item) == name) return item;
    names.push_back(name_of(item));
  }
  fail<UsageError>("there is no {} \"{}\"; choose from {}", kind, name, fmt::join(names, ", "));
}

}  // namespace

std::span<const Pass* const> all_passes() {
  static const std::vector<const Pass*> passes = passes_up_to(Tier::on_request);
  return passes;
}

std::span<const Preset> all_presets() {
  static const std::vector<Preset> presets{
      {"none", "The same model, field for field", passes_up_to(Tier::none)},
      {"lossless", "Every weight keeps every bit", passes_up_to(Tier::lossless)},
      {"simplify", "Fewer nodes, and equal up to float rounding", passes_up_to(Tier::simplify)},
      {"smallest", "The same, and inner names are lost", passes_up_to(Tier::smallest)},
      {"identical", "All that can be saved with the same outputs and names",
       exact_passes_that_keep_names()},
      {"fp16", "Lossy: half precision, at about half the size", simplify_and(fp16_pass)},
      {"int8", "Lossy: 8-bit weights, at about a quarter of the size", simplify_and(int8_pass)},
      {"int4", "Lossy: 4-bit weights, at about a sixth of the size", simplify_and(int4_pass)},
  };
  return presets;
}

const Pass& find_pass(std::string_view name) {
  return *find_named(all_passes(), name, "pass", [](const Pass* pass) { return pass->name; });
}

const Preset& find_preset(std::string_view name) {
  return find_named(all_presets(), name, "preset",
                    [](const Preset& preset) { return preset.name; });
}

std::vector<const Pass*> choose_passes(const PassChoice& choice) {
  std::vector<const Pass*> wanted =
      find_preset(choice.preset.empty() ? default_preset : choice.preset).passes;
  if (!choice.only.empty()) wanted.clear();
  for (const std::string& name : choice.only) wanted.push_back(&find_pass(name));
  for (const std::string& name : choice.with) wanted.push_back(&find_pass(name));
  for (const std::string& name : choice.skip) std::erase(wanted, &find_pass(name));

  return in_running_order(wanted);
}

std::vector<const Pass*> in_running_order(const std::vector<const Pass*>& wanted) {
  std::vector<const Pass*> ordered;
  std::ranges::copy_if(all_passes(), std::back_inserter(ordered),
                       [&](const Pass* pass) { return std::ranges::count(wanted, pass) > 0; });
  return ordered;
}

}  // namespace tare
