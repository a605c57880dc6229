// Before: y = MatMul(x, w)
// After:  y = com.microsoft.MatMulNBits(x, w_int4, w_scale, w_zero); or, in standard ONNX,
//         y = MatMul(x, DequantizeLinear<block_size = 32>(w_int4, w_scale))

#include <array>

#include "core/passes/precision/nbits.h"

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
         "\"auto\" takes the fastest that the target has. \"dequantize\" is standard ONNX, and "
         "saves "
         "file size only; \"nbits\" uses ONNX Runtime's MatMulNBits, and multiplies in floats",
     .default_value = "auto",
     .choices = "auto,dequantize,nbits"}};
constexpr std::array<PassOption, 3> int4_options{int4_block, int4_form, keep_option};

void run_int4(const PassContext& context) {
  QuantizationScheme scheme{ElementType::int4, context.options[int4_block]};
  const Int4Form form = context.options[int4_form];
  scheme.folds = form == Int4Form::automatic;
  if (form != Int4Form::dequantize && context.target.has_runtime_operators) {
    if (form == Int4Form::automatic) scheme.direct.push_back(fast_nbits_form());
    scheme.direct.push_back(plain_nbits_form());
  }
  quantize_weights(context, scheme);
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
};

}  // namespace tare
