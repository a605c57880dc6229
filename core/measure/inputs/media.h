// Images and sound, laid out as a model's input takes them.
#pragma once

#include "core/measure/inputs/model_inputs.h"
#include "core/measure/inputs/samples.h"

namespace tare {

/// The one of `candidates` that an image, or a sound, is for. Throws an Error if that is not clear.
const ModelInput& image_input(const std::vector<const ModelInput*>& candidates,
                              const std::filesystem::path& file);
const ModelInput& waveform_input(const std::vector<const ModelInput*>& candidates,
                                 const std::filesystem::path& file);

/// A batch of more than one holds copies of the image.
TensorPtr image_array(const std::filesystem::path& file, const ModelInput& input,
                      const InputOptions& options);

struct SoundArrays {
  TensorPtr waveform;
  /// Its length and its sample rate, for those of the model's inputs that take them.
  NamedArrays implied;
};

/// Cut or padded with silence, if the model or `sizes` fixes the length.
SoundArrays sound_arrays(const std::filesystem::path& file, const ModelInput& input,
                         const std::vector<ModelInput>& all_inputs, const InputSizes& sizes,
                         Progress& progress);

}  // namespace tare
