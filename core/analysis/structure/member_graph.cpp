#include "core/analysis/structure/member_graph.h"

#include <algorithm>
#include <utility>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

void collect_work(const LayerDraft::Member& member, std::vector<NodeId>& nodes) {
  if (member.node) nodes.push_back(member.node);
  if (!member.layer || member.layer->layer.is_badge()) return;
  if (member.layer->layer.owner) nodes.push_back(member.layer->layer.owner);
  for (const LayerDraft::Member& inner : member.layer->members) collect_work(inner, nodes);
}

/// How many values the weight of a product has, however it is stored. 0 for other operators.
uint64_t product_size(const Model& model, const Plumbing& plumbing, const Node& node) {
  if (!name_suggests(node, Trait::product | Trait::recurrent | Trait::attention)) return 0;
  const Attribute* rows = node.attribute("K");
  const Attribute* columns = node.attribute("N");
  if (rows && columns && !rows->integers.empty() && !columns->integers.empty()) {
    return static_cast<uint64_t>(rows->integers[0]) * static_cast<uint64_t>(columns->integers[0]);
  }
  uint64_t most = 0;
  for (ValueId input : node.inputs) {
    if (const ValueId weight = plumbing.weight_behind(input)) {
      most = std::max(most, stored_tensor(model, weight)->count());
    }
  }
  return most;
}

void make_distinct(std::vector<uint32_t>& indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

}  // namespace

MemberGraph::MemberGraph(const Model& model, const Plumbing& plumbing, LayerDraft& draft,
                         const Progress& progress)
    : model_(model), draft_(draft), vertices_(draft.members.size() + 1) {
  std::vector<NodeId> nodes;
  std::unordered_map<NodeId, uint32_t> vertex_of;
  for (uint32_t i = 1; i < size(); ++i) {
    progress.check();
    Vertex& vertex = vertices_[i];
    vertex.member = std::move(draft.members[i - 1]);
    vertex.prepares = true;
    const size_t begin = nodes.size();
    collect_work(vertex.member, nodes);
    for (size_t k = begin; k < nodes.size(); ++k) {
      const Node& node = model.node(nodes[k]);
      vertex_of.emplace(nodes[k], i);
      ++vertex.operators;
      vertex.prepares &= plumbing.role(nodes[k]) == Plumbing::Role::preparation;
      vertex.attends |= name_suggests(node, Trait::softmax | Trait::attention);
      if (const uint64_t values = product_size(model, plumbing, node)) {
        ++vertex.products;
        const std::string_view type =
            name_suggests(node, Trait::convolution) ? "Conv" : std::string_view(node.op_type);
        vertex.product_type = vertex.products == 1 || vertex.product_type == type ? type : "";
        vertex.product_sizes += layer_key(values, 0);
      }
    }
  }
  draft.members.clear();

  ValueId entering;
  for (NodeId id : nodes) {
    progress.check();
    const uint32_t reader = vertex_of[id];
    for (ValueId input : model.node(id).inputs) {
      input = plumbing.before_pair(model, input);
      if (!input || plumbing.is_fixed(input)) continue;
      const NodeId producer = model.value(input).producer;
      if (plumbing.is_bundled(producer)) continue;
      const auto found = vertex_of.find(producer);
      const bool is_outside = found == vertex_of.end();
      if (is_outside && !entering && !vertices_[reader].prepares) entering = input;
      const uint32_t source = is_outside ? entry : found->second;
      if (source == reader || (is_outside && input != entering)) continue;
      // A member that prepares takes no part in the flow of data.
      if (vertices_[reader].prepares && !vertices_[source].prepares) continue;
      vertices_[source].readers.push_back(reader);
      if (!vertices_[source].prepares) vertices_[reader].sources.push_back(source);
    }
  }
  for (Vertex& vertex : vertices_) {
    make_distinct(vertex.sources);
    make_distinct(vertex.readers);
  }
}

void MemberGraph::finish() {
  for (Vertex& vertex : vertices_) {
    if (vertex.is_present()) draft_.members.push_back(std::move(vertex.member));
  }
  sort_members(draft_);
}

const Node* MemberGraph::loose(uint32_t index) const {
  const NodeId node = vertices_[index].member.node;
  return node ? &model_.node(node) : nullptr;
}

std::vector<uint32_t> MemberGraph::working() const {
  std::vector<uint32_t> indices;
  for (uint32_t i = 1; i < size(); ++i) {
    if (vertices_[i].is_present() && !vertices_[i].prepares) indices.push_back(i);
  }
  return indices;
}

uint32_t MemberGraph::merge(std::vector<uint32_t> parts, Layer::Kind kind,
                            const std::string& name) {
  make_distinct(parts);
  const uint32_t place = parts.back();
  const uint64_t identity = layer_key(std::hash<std::string>{}(name), names_[name]++);
  Vertex whole;
  whole.member.layer =
      new_draft(kind, name, draft_.layer.graph, layer_key(draft_.layer.key, identity));
  for (uint32_t index : parts) {
    Vertex part = std::exchange(vertices_[index], {});
    whole.member.layer->members.push_back(std::move(part.member));
    whole.sources.insert(whole.sources.end(), part.sources.begin(), part.sources.end());
    whole.readers.insert(whole.readers.end(), part.readers.begin(), part.readers.end());
    whole.operators += part.operators;
    if (part.products > 0) {
      const bool agrees = whole.products == 0 || whole.product_type == part.product_type;
      whole.product_type = agrees ? part.product_type : "";
    }
    whole.products += part.products;
    whole.product_sizes += part.product_sizes;
    whole.nesting = std::max(whole.nesting, part.nesting + 1);
    whole.attends |= part.attends;
  }
  sort_members(*whole.member.layer);
  // Its start may run long before what the rest of it reads.
  whole.member.position = whole.member.layer->members.back().position;

  const auto is_part = [&](uint32_t index) { return std::ranges::binary_search(parts, index); };
  for (const auto& [near, far] : {std::pair{&Vertex::sources, &Vertex::readers},
                                  std::pair{&Vertex::readers, &Vertex::sources}}) {
    std::erase_if(whole.*near, is_part);
    make_distinct(whole.*near);
    for (uint32_t neighbour : whole.*near) {
      std::vector<uint32_t>& back = vertices_[neighbour].*far;
      const auto end = std::ranges::upper_bound(back, place);
      const auto begin = std::ranges::lower_bound(back, parts.front());
      const auto gap = std::remove_if(begin, end, is_part);
      *gap = place;
      back.erase(gap + 1, end);
    }
  }
  vertices_[place] = std::move(whole);
  return place;
}

uint32_t MemberGraph::merge_numbered(std::vector<uint32_t> parts, const std::string& name) {
  const uint32_t place = merge(std::move(parts), Layer::Kind::block, name);
  const Vertex& whole = vertices_[place];
  Layer& block = whole.member.layer->layer;
  block.name += ' ' + std::to_string(names_[name]);
  block.type = std::to_string(whole.products) + ' ';
  block.type += whole.product_type.empty() ? "products" : whole.product_type;
  return place;
}

}  // namespace tare
