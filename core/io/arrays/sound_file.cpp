#include "core/io/arrays/sound_file.h"

#include <memory>
#include <numeric>

#include <sndfile.h>

#include "core/base/error.h"
#include "core/base/os/source_file.h"
#include "core/ir/limits.h"

namespace tare {

Sound read_sound(const std::filesystem::path& path, Progress& progress) {
  // This refuses a pipe, on which libsndfile would wait.
  const SourceFilePtr source = SourceFile::open(path);
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, decltype(&sf_close)> file(
      sf_open(source->path().c_str(), SFM_READ, &info), sf_close);
  if (!file) fail("cannot read {} as sound: {}", path.string(), sf_strerror(nullptr));

  constexpr sf_count_t block_frames = 4096;
  std::vector<float> block(block_frames * info.channels);
  Sound sound{.sample_rate = info.samplerate};
  while (const sf_count_t frames = sf_readf_float(file.get(), block.data(), block_frames)) {
    progress.check();
    for (sf_count_t frame = 0; frame < frames; ++frame) {
      const float* first = &block[frame * info.channels];
      sound.samples.push_back(std::accumulate(first, first + info.channels, 0.0F) /
                              static_cast<float>(info.channels));
    }
    if (sound.samples.size() > limits::sample_elements)
      fail("cannot read {}: it is too long for one sample", path.string());
  }
  if (sf_error(file.get()) != SF_ERR_NO_ERROR)
    fail("cannot read {} as sound: {}", path.string(), sf_strerror(file.get()));
  if (sound.samples.empty()) fail("cannot read {}: it holds no sound", path.string());
  return sound;
}

}  // namespace tare
