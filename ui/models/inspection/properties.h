// What the inspector lists about a model, graph, node or value. Rows are made when they are shown,
// so a value with 100,000 readers costs no more than one with two.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ui/document/selection.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

/// The hand edit that changes a row.
struct EditRequest {
  enum class Kind : uint8_t { none, name, attribute, shape, metadata };

  Kind kind = Kind::none;
  /// The attribute's name.
  std::string key;
};

struct Property {
  QString name;
  Cell value;
  /// Where a click leads.
  Selection link;
  EditRequest edit;
};

struct PropertySection {
  QString title;
  size_t count = 0;
  /// Owns what it reads.
  std::function<Property(size_t)> row;
  /// Whether a long one says how many rows it has.
  bool is_counted = true;
};

using Properties = std::vector<PropertySection>;

PropertySection listed_section(QString title, std::vector<Property> rows);
/// The first line of a text, with all of it as the tooltip.
Cell text_cell(std::string_view text);
Property node_link(QString name, const Model& model, NodeId node);
Property graph_link(QString name, const Model& model, GraphId graph);
/// The doc string and the metadata.
PropertySection extras_section(const Extras& extras, const EditRequest& edit = {});

}  // namespace tare::ui
