// Running passes, seeing what they would save, and saving.
#pragma once

#include <tare/model.h>
#include <tare/pass.h>

namespace tare::api {

/// The first five are as the flags of `tare optimize`.
struct Recipe {
  std::string preset = "lossless";
  std::vector<std::string> with;
  std::vector<std::string> skip;
  /// Each is "PASS.KEY=VALUE".
  std::vector<std::string> set;
  std::vector<std::string> keep;
  /// They run before Tare's own.
  std::vector<Pass> passes;
};

enum class Verdict : uint8_t { passed, different, not_verified };

struct Verification {
  Verdict verdict = Verdict::not_verified;
  std::string summary;
  /// What save() returns, if the result was saved.
  std::vector<std::string> notes;
};

/// Whether a lossy result may replace the files that its model was opened from.
enum class Overwrite : bool { no, yes };

/// The result of a recipe, laid out to the byte. Making one writes nothing.
class Preview {
 public:
  Preview(const Model& model, const Recipe& recipe, const std::filesystem::path& target);

  Model model() const;
  /// Data files included.
  uint64_t bytes_before() const;
  uint64_t bytes_after() const;
  /// What `tare optimize --dry-run` prints, without and with --json.
  std::string report() const;
  std::string report_json() const;

  /// Afterwards, or after any failure, the target holds the whole new model or the whole old one.
  /// Throws for a target that `tare optimize` refuses. Returns sentences for the user, such as that
  /// another model was replaced.
  std::vector<std::string> save(Overwrite overwrite = Overwrite::no) const;
  /// Runs the result and the model as it was opened in ONNX Runtime first, and saves unless they
  /// are different. Throws if a lossy result that is not verified would replace its source.
  Verification save_verified(Overwrite overwrite = Overwrite::no) const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace tare::api
