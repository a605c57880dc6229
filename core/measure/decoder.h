// A model that predicts the next token. On random ids its scores say little about its quality, so
// where no inputs are given it writes its own text, and is measured on that.
#pragma once

#include <map>
#include <optional>

#include "core/measure/inputs/samples.h"
#include "core/runtime/backend.h"

namespace tare {

class Decoder {
 public:
  /// Nothing unless the model takes token ids and gives logits.
  static std::optional<Decoder> find(const Snapshot& model);

  const std::string& logits() const { return logits_; }
  bool has_cache() const { return !caches_.empty(); }
  bool is_cache(const std::string& output) const { return caches_.contains(output); }

  /// The inputs of the step that follows a run. Its tokens are the first `count` of that run again.
  NamedArrays next_step(const NamedArrays& inputs, const NamedArrays& outputs, int64_t count) const;

  /// Several texts in one batch, sampled from the model's own scores, as a prompt without past.
  /// Nothing if the model does not run that way.
  std::optional<Sample> own_text(Backend& backend, const InputSizes& sizes, uint32_t seed,
                                 Progress& progress) const;

 private:
  struct Cache {
    std::string input;
    /// That of the positions.
    size_t axis = 0;
  };
  /// Batch × count.
  struct Tokens {
    int64_t count = 0;
    std::vector<double> ids;
  };

  NamedArrays prompt(NamedArrays inputs, const Tokens& tokens) const;
  NamedArrays step_after(NamedArrays inputs, const NamedArrays& outputs,
                         const Tokens& tokens) const;

  Snapshot model_;
  std::string logits_;
  /// Names of inputs. All but the first may be empty.
  std::string ids_;
  std::string mask_;
  std::string positions_;
  std::string cache_switch_;
  /// By output.
  std::map<std::string, Cache> caches_;
};

}  // namespace tare
