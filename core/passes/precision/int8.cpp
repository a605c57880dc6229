// Before: y = MatMul(x, w)
// After:  y = MatMul(x, Cast(w_int8) * w_scale), or a faster form; see forms.h
#include "core/passes/precision/quantizing.h"

namespace tare {
namespace {

enum class Int8Form : uint8_t { automatic, dequantize, dynamic };

constexpr Option<Int8Form> int8_form{
    {.name = "form",
     .summary = "\"auto\" chooses for each weight, and calibrates. \"dequantize\" widens each on "
                "every run; \"dynamic\" multiplies in integers, whatever that loses",
     .default_value = "auto",
     .choices = "auto,dequantize,dynamic"}};
constexpr Option<SchemeRules::Activations> int8_activations{
    {.name = "activations",
     .summary = "\"auto\" rounds the inputs of products too, where their error allows; \"float\" "
                "never does. \"signed\" always does, in the symmetric layout that TensorRT takes",
     .default_value = "auto",
     .choices = "auto,float,signed",
     .only_with = {"form", "auto"}}};
constexpr std::array<PassOption, 3> int8_options{int8_form, int8_activations, keep_option};

void run_int8(const PassContext& context) {
  SchemeRules rules;
  switch (context.options[int8_form]) {
    case Int8Form::automatic:
      rules.activations = context.options[int8_activations];
      break;
    case Int8Form::dequantize:
      rules.form = Scheme::Form::dequantized;
      break;
    case Int8Form::dynamic:
      rules.form = Scheme::Form::unsigned_dynamic;
      break;
  }
  quantize_weights(context, rules);
}

}  // namespace

extern const Pass int8_pass{
    .name = "int8",
    .summary = "Quantize matrices, convolutions and tables to 8 bits",
    .fidelity = Fidelity::lossy,
    .run = run_int8,
    .options = int8_options,
    .may_grow = true,
    .stage = Stage::precision,
    .max_error = 0.1,
    .takes_precision_plan = true,
};

}  // namespace tare
