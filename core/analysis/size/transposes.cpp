#include "core/analysis/size/transposes.h"

#include <algorithm>
#include <set>

#include "core/analysis/size/candidates.h"
#include "core/ir/queries.h"
#include "core/tensor/hashing.h"
#include "core/tensor/transposition.h"

namespace tare {
namespace {

/// Weights with the same shape and bytes.
struct Matrix {
  TensorPtr tensor;
  std::vector<ValueId> copies;
};

std::vector<Matrix> distinct_matrices(const Candidates& bucket, Progress& progress) {
  std::map<std::pair<int64_t, uint64_t>, Candidates> alike;
  for (const Candidate& each : bucket) {
    alike[{each.tensor->dims[0], sample_of(*each.tensor->data)}].push_back(each);
  }
  std::vector<Matrix> matrices;
  for (const auto& [key, members] : alike) {
    std::vector<const Payload*> payloads;
    for (const Candidate& each : members) payloads.push_back(each.tensor->data.get());
    std::vector<bool> grouped(members.size());
    for (const std::vector<size_t>& equal : equal_sets(payloads, progress)) {
      Matrix& matrix = matrices.emplace_back(Matrix{members[equal[0]].tensor});
      for (const size_t index : equal) {
        matrix.copies.push_back(members[index].value);
        grouped[index] = true;
      }
    }
    for (size_t index = 0; index < members.size(); ++index) {
      if (!grouped[index]) matrices.push_back({members[index].tensor, {members[index].value}});
    }
  }
  std::ranges::sort(matrices, {}, [](const Matrix& matrix) { return matrix.copies[0]; });
  return matrices;
}

void pair_up(const std::vector<Matrix>& matrices, std::vector<TransposeGroup>& groups,
             Progress& progress) {
  const auto try_pair = [&](const Matrix& left, const Matrix& right) {
    if (is_transpose(*left.tensor, *right.tensor, progress))
      groups.push_back({left.copies, right.copies});
  };
  if (matrices.size() == 2) try_pair(matrices[0], matrices[1]);
  if (matrices.size() <= 2) return;

  // Fingerprints cost one more reading, but spare comparing all pairs.
  std::multimap<uint64_t, const Matrix*> by_fingerprint;
  for (const Matrix& matrix : matrices) {
    const TransposeFingerprint fingerprint = transpose_fingerprint(*matrix.tensor, progress);
    const auto [first, last] = by_fingerprint.equal_range(fingerprint.transposed);
    for (auto twin = first; twin != last; ++twin) try_pair(*twin->second, matrix);
    by_fingerprint.emplace(fingerprint.own, &matrix);
  }
}

/// A table that is only looked up in would otherwise be transposed whole for a few rows.
int claim_to_stay(const Model& model, const std::vector<ValueId>& side) {
  int claim = 0;
  for (const ValueId weight : side) {
    if (has_custom_reader(model, weight)) return 3;
    for (const Use& use : model.value(weight).uses)
      claim = std::max(claim, model.node(use.node).is("Gather") ? 2 : 1);
  }
  return claim;
}

bool has_both_orientations(const Candidates& bucket) {
  return std::ranges::any_of(bucket, [&](const Candidate& each) {
    return each.tensor->dims[0] == bucket[0].tensor->dims[1];
  });
}

}  // namespace

std::vector<TransposeGroup> find_transposes(const Model& model, Progress& progress) {
  progress.begin("Sampling weights");
  Candidates all;
  for (const ValueId value : weights(model)) {
    TensorPtr tensor = constant_tensor(model, value);
    if (tensor && tensor->dims.size() == 2 && bit_width(tensor->type) >= 8 &&
        tensor->bytes() > small_tensor_bytes) {
      all.push_back({value, std::move(tensor)});
    }
  }
  const auto one_orientation = [](const Candidates& bucket) {
    return !has_both_orientations(bucket);
  };
  std::vector<Candidates> buckets = split_by({std::move(all)}, [](const Tensor& each) {
    return std::tuple(each.type, std::ranges::min(each.dims), std::ranges::max(each.dims));
  });
  std::erase_if(buckets, one_orientation);
  buckets = split_by(std::move(buckets), [&](const Tensor& each) {
    progress.check();
    return diagonal_sample(each);
  });
  std::erase_if(buckets, one_orientation);

  progress.begin("Comparing transposed weights", candidate_bytes(buckets));
  std::vector<TransposeGroup> groups;
  for (const Candidates& bucket : buckets)
    pair_up(distinct_matrices(bucket, progress), groups, progress);
  std::ranges::sort(groups, {}, [](const TransposeGroup& group) { return group.left[0]; });
  for (TransposeGroup& group : groups) {
    if (claim_to_stay(model, group.right) > claim_to_stay(model, group.left))
      std::swap(group.left, group.right);
  }
  return groups;
}

}  // namespace tare
