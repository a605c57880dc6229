#include "core/ir/model.h"

#include <algorithm>

namespace tare {

bool is_standard_domain(std::string_view domain) {
  return domain.empty() || domain == "ai.onnx";
}

const Attribute* Node::attribute(std::string_view attribute_name) const {
  const auto found = std::ranges::find(attributes, attribute_name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

std::vector<GraphId> Node::subgraphs() const {
  std::vector<GraphId> graphs;
  for (const Attribute& each : attributes) {
    graphs.insert(graphs.end(), each.graphs.begin(), each.graphs.end());
  }
  return graphs;
}

std::string_view Opset::key() const {
  return domain && !is_standard_domain(*domain) ? std::string_view(*domain) : "";
}

uint64_t Origin::file_bytes() const {
  uint64_t bytes = file ? file->size() : 0;
  for (const DataFile& data : data_files) {
    if (data.file && data.file != file) bytes += data.file->size();
  }
  return bytes;
}

bool Origin::is_on_disk() const {
  const auto is_current = [](const SourceFilePtr& source) {
    return source && source->is_at(source->path()) && !source->changed_on_disk();
  };
  return is_current(file) && std::ranges::all_of(data_files, is_current, &DataFile::file);
}

Model::Model() {
  graphs_.add({});
  members_.add({});
}

std::vector<NodeId> Model::nodes(GraphId graph) const {
  std::vector<NodeId> found;
  for (NodeId id{members_[graph.index].nodes.first}; id; id = {node_links_[id.index].next}) {
    found.push_back(id);
  }
  return found;
}

std::vector<ValueId> Model::initializers(GraphId graph) const {
  std::vector<ValueId> found;
  for (ValueId id{members_[graph.index].initializers.first}; id;
       id = {value_links_[id.index].next}) {
    found.push_back(id);
  }
  return found;
}

std::vector<GraphId> Model::graphs() const {
  // A graph is added after its parent, so the order of ids is the promised one.
  std::vector<GraphId> found;
  for (GraphId id{0}; id.index < graph_limit(); ++id.index) {
    if (contains(id)) found.push_back(id);
  }
  return found;
}

}  // namespace tare
