// Finds the files of a source, by their names alone.
#pragma once

#include "core/measure/inputs/samples.h"

namespace tare {

enum class InputFormat : uint8_t { unknown, numpy, tensor, image, sound };

InputFormat input_format(const std::filesystem::path& file);
/// The N of input_N.pb.
std::optional<uint64_t> test_input_number(const std::filesystem::path& file);

/// Files that belong to one sample: a single file, or a folder's input_N.pb.
struct SampleFiles {
  std::filesystem::path name;
  std::vector<std::filesystem::path> files;
};

/// In order. A path that is not a folder is taken for a file, whatever its name.
std::vector<SampleFiles> list_sample_files(const std::filesystem::path& path);

}  // namespace tare
