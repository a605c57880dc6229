// Model files of realistic size, for the benchmarks.
#pragma once

#include <cstdint>
#include <filesystem>

namespace tare::testing {

struct GptSizes {
  int layers = 6;
  /// A multiple of 4.
  int64_t width = 768;
  int64_t vocabulary = 50257;
};

/// A GPT-2 with random weights, as tracing leaves it: a Constant node for every number, shapes
/// computed in the graph, and the output head stored as a transposed copy of the embedding.
void write_gpt_model(const std::filesystem::path& path, const GptSizes& sizes = {});

/// External weights of 16 MiB each, in PATH.data. Of every eight, two are duplicates and one is
/// dead.
void write_large_model(const std::filesystem::path& path, uint64_t weights = 256);

}  // namespace tare::testing
