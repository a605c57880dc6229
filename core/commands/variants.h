// The files among which Transformers.js chooses by its option `dtype`. It goes by name alone, and
// feeds every one of them the same float32 inputs.
#pragma once

#include <array>

#include "core/pipeline/optimize.h"

namespace tare::commands {

struct Variant {
  std::string_view dtype;
  /// What follows the model's name, before ".onnx".
  std::string_view suffix;
  /// After those of `simplify`, in this order.
  std::array<std::string_view, 2> passes;
};

/// In q4f16, fp16 runs first, so that the 4-bit products take and give float16.
inline constexpr std::array<Variant, 4> variants{{{"fp16", "_fp16", {"fp16"}},
                                                  {"q8", "_quantized", {"int8"}},
                                                  {"q4", "_q4", {"int4"}},
                                                  {"q4f16", "_q4f16", {"fp16", "int4"}}}};

/// Whether a file is named as one of these, or as another that Transformers.js knows.
bool is_named_as_variant(const std::filesystem::path& model);
/// `base` with the variant's passes.
Recipe with_variant(Recipe base, const Variant& variant);

/// Transformers.js finds a data file only as NAME.onnx_data. Where `asked` would keep another
/// name, the weights go into the model if they fit there.
WriteOptions storage_for_variant(const Snapshot& model, const Recipe& recipe,
                                 const WriteOptions& asked, Progress& progress);
/// A sentence if Transformers.js will not find the plan's data files, or "".
std::string unfound_data_note(const WritePlan& plan);

}  // namespace tare::commands
