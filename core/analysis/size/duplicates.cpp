#include "core/analysis/size/duplicates.h"

#include <algorithm>

#include "core/analysis/size/candidates.h"
#include "core/base/parallel.h"
#include "core/ir/queries.h"
#include "core/tensor/hashing.h"

namespace tare {

std::vector<DuplicateGroup> find_duplicates(const Model& model, Progress& progress) {
  progress.begin("Sampling weights");
  std::vector<Candidate> all;
  for (const ValueId value : weights(model)) {
    TensorPtr tensor = stored_tensor(model, value);
    if (tensor && !tensor->opaque && tensor->data->readable())
      all.push_back({value, std::move(tensor)});
  }
  return group_equal(std::move(all), progress);
}

std::vector<DuplicateGroup> group_equal(Candidates all, Progress& progress) {
  const auto layout = [](const Tensor& each) {
    return std::tuple<ElementType, const Dims&, uint64_t>(each.type, each.dims, each.bytes());
  };
  const auto sample = [&](const Tensor& each) {
    progress.check();
    return sample_of(*each.data);
  };
  const std::vector<Candidates> buckets = split_by(split_by({std::move(all)}, layout), sample);

  progress.begin("Comparing weights", candidate_bytes(buckets));
  std::vector<std::vector<DuplicateGroup>> found(buckets.size());
  parallel_for(buckets.size(), [&](size_t index) {
    const Candidates& bucket = buckets[index];
    std::vector<const Payload*> payloads;
    for (const Candidate& candidate : bucket) payloads.push_back(candidate.tensor->data.get());
    for (const std::vector<size_t>& members : equal_sets(payloads, progress)) {
      DuplicateGroup group{digest_of(*payloads[members[0]], progress), bucket[members[0]].tensor};
      for (const size_t member : members) group.copies.push_back(bucket[member].value);
      found[index].push_back(std::move(group));
    }
  });

  std::vector<DuplicateGroup> groups;
  for (std::vector<DuplicateGroup>& some : found)
    std::ranges::move(some, std::back_inserter(groups));
  std::ranges::sort(groups, [](const DuplicateGroup& left, const DuplicateGroup& right) {
    return std::pair(right.wasted_bytes(), left.copies[0]) <
           std::pair(left.wasted_bytes(), right.copies[0]);
  });
  return groups;
}

}  // namespace tare
