// What the passes that store weights in another form have in common.
#pragma once

#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/loss.h"

namespace tare {

/// Unlike --keep, it leaves other passes free to merge or tie these weights first.
inline constexpr Option<Names> keep_option{
    {.name = "keep",
     .summary =
         "Weights and nodes that this pass leaves alone: names or globs, separated by commas"}};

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

  /// Call it before the weight is replaced.
  void record(const StoredWeight& weight, std::string reason, uint64_t bytes, LossPtr loss) const;

  /// Adds a weight beside another, named after it.
  ValueId add_beside(Rewrite& rewrite, const StoredWeight& weight, std::string_view suffix,
                     TensorPtr tensor) const;
  /// Stores `narrow` in its place, behind a Cast, if the file gets no larger. Returns whether it
  /// did.
  bool store_behind_cast(const StoredWeight& weight, TensorPtr narrow, std::string reason,
                         LossPtr loss);
  /// Whether the graph's Cast takes that type. Records the skip if not.
  bool can_cast(ValueId weight, ElementType from) const;

  const PassContext& context;
  const Model& model;
  Editor& editor;
  Rewriter rewriter;

 private:
  /// What the pass's own options name.
  Kept kept_;
  FunctionIndex functions_;
};

/// Whether `test` holds for some reader of a value, or of the same values in another arrangement.
bool any_reader(const Model& model, ValueId value, const std::function<bool(Use)>& test);

/// Ends the nodes that stand for a product or a lookup: `last` gives its result, after the addend
/// if it was a Gemm.
void finish_reader(Rewrite& rewrite, const Node& reader, Node last);

}  // namespace tare
