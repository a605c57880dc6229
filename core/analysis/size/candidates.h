// Finds weights that may be equal without reading them all. They are split into buckets by cheap
// keys first, such as type and shape, and a weight that ends up alone in its bucket is dropped.
#pragma once

#include <map>
#include <vector>

#include "core/ir/model.h"

namespace tare {

struct Candidate {
  ValueId value;
  TensorPtr tensor;
};

using Candidates = std::vector<Candidate>;

/// Splits each bucket by a key of the tensor, in order, and drops those that are left alone.
template <typename Key>
std::vector<Candidates> split_by(std::vector<Candidates> buckets, Key key) {
  std::vector<Candidates> result;
  for (Candidates& bucket : buckets) {
    std::map<std::invoke_result_t<Key, const Tensor&>, Candidates> parts;
    for (Candidate& candidate : bucket) {
      Candidates& part = parts[key(*candidate.tensor)];
      part.push_back(std::move(candidate));
    }
    for (auto& entry : parts) {
      if (entry.second.size() > 1) result.push_back(std::move(entry.second));
    }
  }
  return result;
}

inline uint64_t candidate_bytes(const std::vector<Candidates>& buckets) {
  uint64_t bytes = 0;
  for (const Candidates& bucket : buckets) bytes += bucket.size() * bucket[0].tensor->bytes();
  return bytes;
}

}  // namespace tare
