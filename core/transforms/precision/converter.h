// What the passes that store weights in another form have in common.
#pragma once

#include <map>

#include "core/ir/queries.h"
#include "core/tensor/loss.h"
#include "core/transforms/pass.h"

namespace tare {

/// Unlike --keep, it leaves other passes free to merge or tie these weights first.
inline constexpr PassOption keep_option{
    .name = "keep",
    .summary =
        "Weights and nodes that this pass leaves alone: names or globs, separated by commas"};

inline constexpr const char* kept_reader_reason = "a node that reads it is kept on request";

struct StoredWeight {
  ValueId value;
  TensorPtr tensor;
};

class Converter {
 public:
  explicit Converter(const PassContext& pass_context);

  /// The dense weights above the size that shape inference reads. Converting a smaller one would
  /// hide it from inference, and save about what its new node costs.
  std::vector<StoredWeight> large_weights() const;

  /// By --keep or by the pass's own options, which name what the model had before any pass ran.
  bool is_kept(NodeId node) const;
  /// Whether it, or a node that reads it or a view of it, is kept. Records the skip.
  bool kept(ValueId weight) const;
  /// Whether a node may compute this weight from now on. Records the skip if not.
  bool may_compute(ValueId weight) const;
  /// Whether `bytes`, and the nodes that undo them, are less than the weight. Records the skip.
  bool is_worth(const StoredWeight& weight, uint64_t bytes) const;

  /// Call it before the weight is replaced.
  void record(const StoredWeight& weight, std::string reason, uint64_t bytes, LossPtr loss) const;

  /// Adds a weight beside another, named after it.
  ValueId add_beside(const StoredWeight& weight, std::string_view suffix, TensorPtr tensor) const;
  /// Makes `node`, which reads only weights, the producer of what was a weight.
  NodeId compute(ValueId weight, Node node);
  /// Stores `narrow` in its place, behind a Cast.
  NodeId store_behind_cast(const StoredWeight& weight, TensorPtr narrow);
  /// Whether the graph's Cast takes that type. Records the skip if not.
  bool can_cast(ValueId weight, ElementType from) const;

  const PassContext& context;
  const Model& model;
  Editor& editor;

 private:
  std::vector<std::string> listed(std::string_view option) const;
  void note_unmatched() const;

  std::vector<std::string> kept_operators_;
  KeepList own_keep_;
  FunctionIndex functions_;
  /// Each graph's nodes as they were, from the last to the first.
  std::map<GraphId, std::vector<NodeId>> old_nodes_;
};

/// Whether `test` holds for some reader of a value, or of the same values in another arrangement.
bool any_reader(const Model& model, ValueId value, const std::function<bool(Use)>& test);

Node cast_node(ValueId input, ElementType to);

}  // namespace tare
