// One change to the graph, made whole or not at all. It is the only way in which a pass adds nodes.
//
//   Rewrite rewrite(rewriter, add, "MatMul and Add are one Gemm");
//   rewrite.replace(sum, rewrite.add("Gemm", {x, w, bias}));
//   rewrite.remove(matmul);
//   rewrite.commit();
//
// Edits take effect at once, and so do those made on the Editor meanwhile. commit() then removes
// what they left unused, and checks the rules that hold for every pass:
//
// - Nothing that is kept has changed, and no value that is gone still has a reader.
// - The Target can still load the model, and takes each new node.
// - The file has grown by no more than is allowed. The encoder is asked, record by record.
//
// If one is broken, every edit is taken back and the skip is recorded with its reason. A Rewrite
// that ends without commit(), as by an exception, is taken back too.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/rewrite/edit_log.h"
#include "core/rewrite/rewriter.h"

namespace tare {

/// How much larger a Rewrite may make the file.
enum class Growth : uint8_t {
  none,
  within_savings,  ///< By what its pass has saved so far; by anything if the pass may grow.
  any,
};

class Rewrite {
 public:
  /// New nodes go before `subject`, and take their names and extras from it. `reason` goes on the
  /// record of each node that is added or removed; if it is empty, the caller keeps the records.
  Rewrite(Rewriter& rewriter, NodeId subject, std::string reason);
  /// New nodes go where every reader of the weight sees them, and may read only weights.
  Rewrite(Rewriter& rewriter, ValueId weight, std::string reason);
  Rewrite(const Rewrite&) = delete;
  Rewrite& operator=(const Rewrite&) = delete;
  ~Rewrite();

  /// Later nodes go before this one, which may be in another graph.
  void insert_before(NodeId node);
  /// Later nodes go before all that the graph computes, and may read only weights.
  void insert_at_front(GraphId graph);
  /// Later nodes go last in a graph that this Rewrite has added.
  void append_to(GraphId graph);
  /// Nodes added from now on take their names and metadata from this one, and so join its layer:
  /// "/fc/Cast" after "/fc/MatMul". If it is removed, they are its successors, and the last of them
  /// gets its exact name. An empty id leaves them unnamed.
  void name_after(NodeId node) { namesake_ = node; }

  /// The same, but no node gets the exact name, which would mislead: an Attention should not be
  /// called "/attn/Softmax".
  void name_like(NodeId node);

  /// Returns the new node's output.
  ValueId add(std::string op_type, std::vector<ValueId> inputs,
              std::vector<Attribute> attributes = {});
  /// Adds a prepared node, and returns all its outputs. Outputs that it names already are taken
  /// over, as by replace(); new ones are added until it has `outputs`. If it has a name or
  /// metadata, those stay.
  std::vector<ValueId> add(Node node, size_t outputs = 1);
  /// A small constant without a name is shared with all equal ones that this pass has made.
  ValueId constant(TensorPtr tensor, std::string name = {});
  ValueId integers(const std::vector<int64_t>& values);
  /// The value itself if the types are the same.
  ValueId cast(ValueId value, ElementType from, ElementType to);

  /// Gives the readers of `old` an equal value, and removes what produced or stored `old`. If a
  /// node of this Rewrite makes `by`, it takes over `old`, with its name and declaration.
  void replace(ValueId old, ValueId by);
  /// The same for a node's output whose value is known.
  void replace(ValueId old, TensorPtr by);
  /// Removes a node, and makes commit() fail if something still reads it. Nodes that merely become
  /// unused are removed without this.
  void remove(NodeId node);
  void remove(std::span<const NodeId> nodes);
  void set_input(NodeId node, size_t index, ValueId value);

  /// For nodes that the model cannot do without, as when its opset changes.
  void allow_any_operator() { heeds_target_ = false; }
  /// Makes commit() fail. The first reason counts.
  void refuse(std::string reason);
  /// Gives a new node a reason of its own on the record.
  void explain(NodeId node, std::string reason) { reasons_[node] = std::move(reason); }
  /// Why commit() would fail, or "". No edit may follow.
  const std::string& objection(Growth allowed);
  /// By how many bytes the file would grow, once objection() has been asked.
  int64_t growth() const { return log_.growth; }
  /// Returns whether the change was made.
  bool commit(Growth allowed = Growth::within_savings);

 private:
  void drop_source(ValueId old);
  void hand_over_output(ValueId output, ValueId by);
  void move_readers(ValueId from, ValueId to);
  void complete();
  void pass_on_names();
  void sweep();
  bool is_sweepable(ValueId id) const;
  void check_rules(Growth allowed);
  void check_new_nodes();
  void record_successors();

  Rewriter& rewriter_;
  const PassContext& context_;
  const Model& model_;
  Editor& editor_;
  EditLog log_;
  /// One of these two is set. A refusal is recorded as a skip of it.
  NodeId subject_;
  ValueId weight_;
  std::string reason_;
  std::string refusal_;

  GraphId graph_;
  NodeId before_;
  bool is_at_front_ = false;
  NodeId namesake_;
  /// For each namesake, the nodes that were added under it.
  std::map<NodeId, std::vector<NodeId>> named_after_;
  std::set<NodeId> retired_names_;
  std::map<NodeId, std::string> reasons_;
  /// How many of the log's touched nodes were not merely left over.
  size_t replaced_count_ = 0;
  std::vector<NodeId> doomed_;
  bool heeds_target_ = true;
  bool is_complete_ = false;
  bool is_open_ = true;
};

inline constexpr const char* larger_file_reason = "the file would grow";

}  // namespace tare
