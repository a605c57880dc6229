// Before: y = MatMul(x, w)
// After:  y = com.microsoft.MatMulNBits(x, w_int4, w_scale, w_zero), or another form; see forms.h
#include "core/passes/precision/quantizing.h"

namespace tare {
namespace {

enum class Int4Form : uint8_t { automatic, dequantize, nbits };

constexpr Option<uint64_t> int4_block{
    {.name = "block",
     .summary = "How many values share a scale; fewer lose less, and save less",
     .default_value = "32",
     .choices = "16,32,64,128,256"}};
constexpr Option<Int4Form> int4_form{
    {.name = "form",
     .summary =
         "\"auto\" chooses for each weight, and calibrates. \"dequantize\" is standard ONNX, "
         "and saves file size only; \"nbits\" uses MatMulNBits, and multiplies in floats",
     .default_value = "auto",
     .choices = "auto,dequantize,nbits"}};
constexpr std::array<PassOption, 3> int4_options{int4_block, int4_form, keep_option};

void run_int4(const PassContext& context) {
  SchemeRules rules{.bits = 4, .block = context.options[int4_block]};
  if (context.options[int4_form] == Int4Form::dequantize) rules.form = Scheme::Form::dequantized;
  if (context.options[int4_form] == Int4Form::nbits) rules.form = Scheme::Form::plain_nbits;
  quantize_weights(context, rules);
}

}  // namespace

extern const Pass int4_pass{
    .name = "int4",
    .summary = "Quantize matrices, convolutions and tables to 4 bits, with a scale for each block",
    .fidelity = Fidelity::lossy,
    .run = run_int4,
    .options = int4_options,
    .may_grow = true,
    .stage = Stage::precision,
    .takes_precision_plan = true,
};

}  // namespace tare
