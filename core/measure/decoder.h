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

  struct TextOptions {
    uint32_t seed = 1;
    /// If the batch is open.
    int64_t texts = 6;
  };

  /// Several texts in one batch, sampled from the model's own scores, as a prompt without past.
  /// Nothing if the model does not run that way.
  std::optional<Sample> own_text(Backend& backend, const InputSizes& sizes, TextOptions options,
                                 Progress& progress) const;
  /// Whether its text depends on no other input, as it would on an encoder's states.
  bool stands_alone() const { return stands_alone_; }

  int64_t token_count(const NamedArrays& inputs) const;
  /// A prompt of at most about `count` tokens from the beginnings of these texts. Inputs with
  /// padding stay as they are.
  NamedArrays shortened(const NamedArrays& inputs, int64_t count) const;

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
  bool stands_alone_ = true;
};

}  // namespace tare
