// Finds nodes, values and weights by what people know about them.
//
// A node matches on its name, operator, layer and attributes ("axis=1"); a value or a weight on its
// name, type and shape ("float16 384x1536"). Every word of a query must occur, in any case. A word
// in double quotes must equal a whole field.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/structure/layers.h"
#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

class Types;

/// On one line, with ASCII in lower case, and "×" as the "x" that people type.
std::string folded_for_search(std::string_view text);

struct SearchHit {
  enum class Kind : uint8_t { node, value, weight };

  Kind kind = Kind::node;
  /// One of the two.
  NodeId node;
  ValueId value;
};

struct SearchQuery {
  std::string text;
  bool nodes = true;
  bool values = true;
  bool weights = true;
};

class SearchIndex {
 public:
  /// Without `types`, only declared types are known.
  SearchIndex(const Model& model, const Layers& layers, const Types* types, Progress& progress);

  /// In running order, but first those of which the first word is a whole field.
  std::vector<SearchHit> find(const SearchQuery& query) const;

 private:
  void add_field(std::string_view field);
  void add_node(const Model& model, NodeId id, std::string_view layer_path);
  void add_value(const Model& model, const Types* types, ValueId id);
  void end_entry(const SearchHit& hit);

  /// Each entry's fields in lower case, with a line break before and after each.
  std::string text_ = "\n";
  std::vector<size_t> starts_{0};
  std::vector<SearchHit> entries_;
};

}  // namespace tare
