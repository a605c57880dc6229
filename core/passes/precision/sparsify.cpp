// Before: w = {0.9, 0.01, -0.7, 0.02}
// After:  w = {0.9, 0, -0.7, 0}; or, if asked for and smaller, only the rest and their indices

#include <array>

#include <fmt/format.h>

#include "core/passes/precision/weight_roles.h"
#include "core/tensor/sparsity.h"

namespace tare {
namespace {

enum class SparsityMode : uint8_t { share, threshold, two_of_four };
enum class SparseStorage : uint8_t { dense, sparse };

constexpr Option<SparsityMode> sparsity_mode{
    {.name = "mode",
     .summary = "What becomes zero: a share of each weight, all below a threshold, or two of every "
                "four values, which some GPUs multiply faster",
     .default_value = "share",
     .choices = "share,threshold,2:4"}};
constexpr Option<double> zero_share{
    {.name = "share",
     .summary = "The share of each weight's values to zero, the smallest first",
     .default_value = "0.5",
     .most = 1,
     .only_with = {"mode", "share"}}};
constexpr Option<double> zero_threshold{
    {.name = "threshold",
     .summary = "The magnitude below which a value becomes zero",
     .default_value = "0.001",
     .most = 65504,
     .only_with = {"mode", "threshold"}}};
constexpr Option<SparseStorage> sparse_storage{
    {.name = "storage",
     .summary = "\"dense\" zeros save nothing until the file is compressed. \"sparse\" stores the "
                "rest with indices where that is smaller, and saves file size only",
     .default_value = "dense",
     .choices = "dense,sparse"}};
constexpr std::array<PassOption, 5> sparsify_options{sparsity_mode, zero_share, zero_threshold,
                                                     sparse_storage, keep_option};

struct Sparsified {
  LossyTensor result;
  std::string reason;
};

std::optional<Sparsified> sparsify_weight(const PassContext& context, const WeightRole& role) {
  const TensorPtr& tensor = role.weight.tensor;
  const SparsityMode mode = context.options[sparsity_mode];
  if (mode != SparsityMode::two_of_four) {
    const double threshold =
        mode == SparsityMode::share
            ? magnitude_at_share(*tensor, context.options[zero_share], context.progress)
            : context.options[zero_threshold];
    return Sparsified{zeroed_below(tensor, threshold), fmt::format("zero below {:.3g}", threshold)};
  }
  const size_t axis = role.readers[0].summed_axis;
  if (tensor->dims[axis] % 4 == 0)
    return Sparsified{two_of_four_zeroed(tensor, axis), "two of every four values are zero"};
  context.editor.skip(role.weight.value, "four does not divide the length of its sums");
  return std::nullopt;
}

/// Null if it stays dense.
SparseTensorPtr sparse_if_smaller(const PassContext& context, ValueId weight,
                                  const TensorPtr& dense) {
  if (context.options[sparse_storage] == SparseStorage::dense) return nullptr;
  if (opset_version(context.model, context.model.value(weight).graph) < 11) {
    context.editor.note("Weights stay dense: a sparse Constant needs opset 11.");
    return nullptr;
  }
  return sparse_form(dense, context.progress);
}

void run_sparsify(const PassContext& context) {
  Converter converter(context);
  for (const WeightRole& role : find_weight_roles(converter)) {
    const StoredWeight& weight = role.weight;
    if (role.readers.back().is_lookup()) {
      context.editor.skip(weight.value, "it is an embedding table");
      continue;
    }
    const std::optional<Sparsified> sparsified = sparsify_weight(context, role);
    if (!sparsified) continue;
    const auto& [dense, loss] = sparsified->result;
    if (SparseTensorPtr sparse = sparse_if_smaller(context, weight.value, dense)) {
      Rewrite rewrite(converter.rewriter, weight.value, "");
      converter.record(weight, sparsified->reason + ", stored sparse", sparse->bytes(), loss);
      // Unlike a sparse initializer, a Constant has the dense type that its readers expect.
      rewrite.add({.op_type = "Constant",
                   .outputs = {weight.value},
                   .attributes = {{.name = "sparse_value",
                                   .kind = AttributeKind::sparse_tensor,
                                   .rare = Attribute::Rare{{std::move(sparse)}}}}});
      context.editor.note(
          "Sparse weights save file size only: a runtime fills the zeros in again.");
      rewrite.commit();
    } else {
      converter.record(weight, sparsified->reason, dense->stored_bytes(), loss);
      context.editor.set_tensor(weight.value, dense);
      context.editor.note(
          "Zeros save bytes only when they are stored sparse, or when the file is compressed. "
          "Sparse storage is smaller where over two thirds of a float32 weight are zero.");
    }
  }
}

}  // namespace

extern const Pass sparsify_pass{
    .name = "sparsify",
    .summary = "Zero the smallest values of matrices and convolutions",
    .fidelity = Fidelity::lossy,
    .run = run_sparsify,
    .options = sparsify_options,
    .may_grow = true,
    .stage = Stage::precision,
    .loss_kind = LossKind::zeroes_smallest,
};

}  // namespace tare
