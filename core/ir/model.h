// A model as an immutable snapshot. Snapshots share what they have in common, so a preview or an
// undo step costs what changed, and any thread may read one without a lock.
//
// Names are resolved on load: nodes refer to values by id, also across graphs. Each graph's nodes
// are in an order in which they can run. Only an Editor makes a changed snapshot.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/attribute.h"
#include "core/ir/ids.h"
#include "core/ir/table.h"
#include "core/ir/type.h"

namespace tare {

/// "" and "ai.onnx" are two names of the standard domain.
bool is_standard_domain(std::string_view domain);

/// What took the place of a node or a value; see replacements.h.
struct Successors {
  std::vector<NodeId> nodes;
  std::vector<ValueId> values;
};

struct Node {
  /// Bits of `stated`: fields that the file held although they are empty.
  enum Stated : uint8_t { states_name = 1, states_domain = 2 };

  std::string op_type;
  /// An omitted optional input or output is an empty id, and holds its position.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<Attribute> attributes;
  std::string name;
  std::string domain;
  Shared<std::string> overload;
  Shared<Extras> extras;
  GraphId graph;
  uint8_t stated = 0;
  /// For each input, its position in that value's uses, so that detaching needs no search.
  std::vector<uint32_t> use_slots;

  bool is_standard() const { return is_standard_domain(domain); }
  /// Whether this is that operator of the standard domain.
  bool is(std::string_view op) const { return op_type == op && is_standard(); }
  ValueId input(size_t index) const { return index < inputs.size() ? inputs[index] : ValueId{}; }
  ValueId output(size_t index) const { return index < outputs.size() ? outputs[index] : ValueId{}; }
  const Attribute* attribute(std::string_view attribute_name) const;
  std::vector<GraphId> subgraphs() const;
};

struct Use {
  NodeId node;
  uint32_t input = 0;
};

struct Value {
  std::string name;
  GraphId graph;
  /// Empty for graph inputs and initializers.
  NodeId producer;
  /// Every node that reads it, nested graphs included, in no particular order.
  std::vector<Use> uses;
  TensorPtr initializer;
  SparseTensorPtr sparse_initializer;
  /// As the file declares it, if it does.
  Shared<Type> type;
  /// How many graph outputs name it.
  uint32_t output_count = 0;
  bool is_input = false;
  /// Something other than a node refers to it by name (a quantization annotation, a training
  /// graph, a device configuration), so it must stay as it is.
  bool pinned = false;

  bool is_output() const { return output_count > 0; }
  bool is_initializer() const { return initializer || sparse_initializer; }
  bool is_used() const { return !uses.empty() || is_output() || pinned; }
};

/// A graph's statement about a value: an input, an output or a value_info.
struct ValueInfo {
  /// Empty for a value_info whose name nothing defines.
  ValueId value;
  Shared<Type> type;
  Shared<Extras> extras;
  /// That undefined name.
  Shared<std::string> stray_name;
};

struct Graph {
  enum class Kind : uint8_t {
    main,
    nested,    ///< In an attribute of `owner`.
    function,  ///< A function's body: no initializers, and no view of outer values.
    detached,  ///< A training graph or an attribute's default: sees `parent`, and is never edited.
  };

  Kind kind = Kind::main;
  GraphId parent;
  NodeId owner;
  uint32_t depth = 0;
  /// False for a detached graph and all that is nested in one.
  bool editable = true;

  std::optional<std::string> name;
  Shared<std::vector<ValueInfo>> inputs;
  Shared<std::vector<ValueInfo>> outputs;
  /// Entries about values that have been removed are not written.
  Shared<std::vector<ValueInfo>> value_infos;
  Shared<Extras> extras;
};

struct Opset {
  std::optional<std::string> domain;
  std::optional<int64_t> version;
  std::string other_fields;

  /// The domain, with "" for the standard one.
  std::string_view key() const;
};

struct Function {
  std::optional<std::string> name;
  std::optional<std::string> domain;
  std::optional<std::string> overload;
  /// Also holds the function's extras.
  GraphId body;
  std::vector<Opset> opsets;
  std::vector<Attribute> attribute_defaults;
};

struct Training {
  GraphId initialization;
  GraphId algorithm;
  std::string other_fields;
};

/// All of a model that is not in a graph.
struct Header {
  std::optional<int64_t> ir_version;
  std::optional<std::string> producer_name;
  std::optional<std::string> producer_version;
  std::optional<std::string> domain;
  std::optional<int64_t> model_version;
  std::vector<Opset> opsets;
  std::vector<Training> trainings;
  Extras extras;
};

struct DataFile {
  /// As the model names it.
  std::string location;
  /// Null if it is missing.
  SourceFilePtr file;
};

/// Where a model came from. Every snapshot made from it has the same origin.
struct Origin {
  /// Absolute, with symlinks left as they are. Empty for a model built in memory.
  std::filesystem::path path;
  SourceFilePtr file;
  std::vector<DataFile> data_files;
  /// Sentences about what opened although it is unusual or incomplete.
  std::vector<std::string> warnings;
  /// Some weights cannot be read, so the model can be looked at but not optimized or saved.
  bool data_missing = false;

  /// The size on disk, data files included.
  uint64_t file_bytes() const;
  /// Whether all its paths still lead to the files that were read, unchanged.
  bool is_on_disk() const;
};

class Model {
 public:
  /// An empty main graph.
  Model();

  const Header& header() const { return *header_; }
  const Origin& origin() const { return *origin_; }
  const std::vector<Function>& functions() const { return *functions_; }
  int64_t ir_version() const { return header_->ir_version.value_or(0); }

  /// True until the first edit.
  bool is_as_read() const { return as_read_; }

  /// These also answer for what has been removed, as it was then.
  const Node& node(NodeId id) const { return nodes_[id.index]; }
  const Value& value(ValueId id) const { return values_[id.index]; }
  const Graph& graph(GraphId id) const { return graphs_[id.index]; }

  /// What took the place of one that was replaced; see replacements.h.
  const Shared<Successors>& successors(NodeId id) const { return node_successors_[id.index]; }
  const Shared<Successors>& successors(ValueId id) const { return value_successors_[id.index]; }

  /// False for an empty id, for what was removed, and for what only a later snapshot has.
  bool contains(NodeId id) const {
    return id.index < node_limit() && node_links_[id.index].present;
  }
  bool contains(ValueId id) const {
    return id.index < value_limit() && value_links_[id.index].present;
  }
  bool contains(GraphId id) const { return id.index < graph_limit() && members_[id.index].present; }

  /// One more than the largest id, for sizing arrays that are indexed by id.
  uint32_t node_limit() const { return nodes_.size(); }
  uint32_t value_limit() const { return values_.size(); }
  uint32_t graph_limit() const { return graphs_.size(); }

  /// In all graphs and functions.
  size_t node_count() const { return node_count_; }
  /// One graph's nodes in running order, without those of nested graphs.
  std::vector<NodeId> nodes(GraphId graph) const;
  /// One graph's initializers, dense and sparse.
  std::vector<ValueId> initializers(GraphId graph) const;
  /// All graphs and function bodies, each before those nested in it.
  std::vector<GraphId> graphs() const;

 private:
  friend class ModelBuilder;

  /// A place in a graph's list of nodes or of initializers.
  struct Link {
    uint32_t previous = UINT32_MAX;
    uint32_t next = UINT32_MAX;
    bool present = true;
  };
  using Links = Table<Link, 1024>;
  struct List {
    uint32_t first = UINT32_MAX;
    uint32_t last = UINT32_MAX;
  };
  struct Members {
    List nodes;
    List initializers;
    bool present = true;
  };

  Shared<Header> header_;
  Shared<Origin> origin_;
  Shared<std::vector<Function>> functions_;
  RecordTable<Node> nodes_;
  RecordTable<Value> values_;
  RecordTable<Graph> graphs_;
  Links node_links_;
  Links value_links_;
  /// Apart from the records, which would otherwise be copied just as they are removed.
  using SuccessorTable = Table<Shared<Successors>, 256>;
  SuccessorTable node_successors_;
  SuccessorTable value_successors_;
  Table<Members, 256> members_;
  size_t node_count_ = 0;
  bool as_read_ = true;
};

using Snapshot = std::shared_ptr<const Model>;

}  // namespace tare
