// A model as its file lists it, before names are resolved and nodes are sorted.
//
// Within it, a ValueId is an index into `names` and a GraphId an index into `graphs`.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/ir/model.h"

namespace tare {

struct ParsedInitializer {
  ValueId name;
  TensorPtr dense;
  SparseTensorPtr sparse;
};

struct ParsedGraph {
  std::optional<std::string> name;
  std::deque<Node> nodes;
  std::vector<ParsedInitializer> initializers;
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
  std::vector<ValueInfo> value_infos;
  /// Names that annotations and bindings refer to.
  std::vector<ValueId> pinned;
  Extras extras;
};

struct ParsedModel {
  Header header;
  GraphId main;
  std::vector<Function> functions;
  std::deque<ParsedGraph> graphs;
  std::deque<std::string> names;
};

}  // namespace tare
