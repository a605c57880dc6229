// The ways to store one weight, and the rules that choose among them. The rules look at the
// weight's readers and at the Target, and never at a clock.
#pragma once

#include "core/passes/precision/weight_roles.h"

namespace tare {

struct Scheme {
  /// forms.h has a sketch of each.
  enum class Form : uint8_t {
    unchanged,
    half,
    folded,
    lookup,
    nbits,
    blocked,
    signed_dynamic,
    static_inputs,
    // These three are chosen only by name. They round to the nearest, with or without data.
    dequantized,
    plain_nbits,
    unsigned_dynamic,
  };

  Form form = Form::unchanged;
  int bits = 32;
  /// How many values share a scale. With 0, an output channel's do.
  uint64_t block = 0;

  bool is_quantized() const { return form > Form::half; }
  bool can_be_calibrated() const { return is_quantized() && form < Form::dequantized; }
  bool operator==(const Scheme&) const = default;
};

/// "nbits", "dynamic".
std::string_view form_name(Scheme::Form form);
/// The standard opset that a weight needs in this scheme.
int64_t opset_for(const Model& model, const WeightRole& role, Scheme scheme);

/// A weight as a matrix, with blocks along the summed axis. A convolution's is output channels ×
/// everything else. The rare one of more axes whose channels come last is cut up as it is stored.
struct WeightMatrix {
  explicit WeightMatrix(const WeightRole& role);

  int64_t length() const { return tensor->dims[summed_axis]; }

  TensorPtr tensor;
  size_t summed_axis = 1;
};

/// What a pass and its options ask for.
struct SchemeRules {
  /// A form that was chosen by name.
  std::optional<Scheme::Form> form;
  /// Of the usual scheme.
  int bits = 8;
  uint64_t block = 32;
  /// Whether the inputs of products may be rounded to 8 bits too.
  enum class Activations : uint8_t { automatic, floats, signed_static };
  Activations activations = Activations::automatic;
  /// A budget may also take larger blocks than the usual scheme has.
  bool offers_narrower = false;
};

class SchemeChooser {
 public:
  SchemeChooser(const PassContext& context, const SchemeRules& rules);

  /// What the weight gets when nothing is measured.
  Scheme usual(const WeightRole& role) const { return with_bits(role, rules_.bits, rules_.block); }
  /// All that it may get, with the usual one, from the smallest up to `unchanged`.
  std::vector<Scheme> ladder(const WeightRole& role) const;
  /// The 8-bit schemes that multiply in integers. They also round the product's input, so only a
  /// measurement can allow them.
  std::vector<Scheme> fast(const WeightRole& role) const;
  /// The form that every opset from 7 has.
  static Scheme folded(const WeightRole& role, int bits, uint64_t block);

 private:
  Scheme with_bits(const WeightRole& role, int bits, uint64_t block) const;
  Scheme by_name(const WeightRole& role, int bits, uint64_t block) const;
  bool fits_static(const WeightRole& role) const;

  const PassContext& context_;
  const Model& model_;
  SchemeRules rules_;
  /// MatMulNBits at 8 bits gains only on a few rows at a time, and is slower than floats on many.
  bool runs_token_by_token_;
};

/// The axis of the stored weight along which a scheme that was chosen by name has its blocks.
std::optional<size_t> plain_block_axis(const WeightRole& role);

}  // namespace tare
