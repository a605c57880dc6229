// What the passes that store weights in another form (fp16, int8, int4, narrow, sparsify) share:
// finding the large weights, honouring keep lists, and recording each change with its loss.
#pragma once

#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/loss.h"

namespace tare {

/// The `keep` option of each such pass. Unlike --keep, it leaves other passes free to merge or tie
/// these weights first.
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

  /// Whether --keep or one of this pass's own keep options names the node, or one that it replaced.
  bool is_kept(NodeId node) const;
  /// Whether the weight is kept, or a node is that reads it, directly or through reshapes and
  /// casts. Records the skip if so.
  bool kept(ValueId weight) const;
  /// Whether the stored weight may become the output of a node, such as a Cast. Records the skip if
  /// not. Operators of other domains may need it stored, unless `accepts` knows better of that
  /// input.
  bool may_compute(ValueId weight, bool (*accepts)(const Node&, size_t input) = nullptr) const;

  /// Records that the weight now takes `bytes`. Call it before the weight is replaced.
  void record(const StoredWeight& weight, std::string reason, uint64_t bytes, LossPtr loss) const;
  /// The beginning of such a record.
  Change change_of(const StoredWeight& weight) const;
  /// As many int8 zeros, which all weights of one graph share.
  ValueId zeros(Rewrite& rewrite, ValueId weight, int64_t count);
  /// Adds a constant that is named after the weight: "fc.weight_scale" for the suffix "scale".
  ValueId add_beside(Rewrite& rewrite, const StoredWeight& weight, std::string_view suffix,
                     TensorPtr tensor) const;
  /// Replaces the weight by Cast(narrow), unless the file would grow. Returns whether it did.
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
  std::map<std::pair<GraphId, int64_t>, ValueId> zeros_;
};

/// Whether `test` holds for some reader of a value, directly or through layout operators and casts.
bool any_reader(const Model& model, ValueId value, const std::function<bool(Use)>& test);

/// Adds `last`, the final one of the nodes that replace a MatMul, Gemm or Gather, and gives its
/// result to the old readers. For a Gemm with a bias, an Add follows it.
void finish_reader(Rewrite& rewrite, const Node& reader, Node last);

}  // namespace tare
