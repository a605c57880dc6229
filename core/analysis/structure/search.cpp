#include "core/analysis/structure/search.h"

#include <algorithm>

#include "core/analysis/structure/value_type.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

void append_folded(std::string& out, std::string_view text) {
  constexpr std::string_view times = "×";
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == times[0] && text.substr(i).starts_with(times)) {
      out += 'x';
      i += times.size() - 1;
    } else {
      out += c == '\n' ? ' ' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
  }
}

/// A quoted word gets the line breaks that surround a field. An open quote only anchors its start.
std::vector<std::string> search_words(std::string_view text) {
  const std::string folded = folded_for_search(text);
  std::vector<std::string> words;
  for (size_t at = folded.find_first_not_of(' '); at != std::string::npos;) {
    const bool quoted = folded[at] == '"';
    const size_t end = folded.find(quoted ? '"' : ' ', at + 1);
    std::string word = folded.substr(at, end - at);
    if (quoted) word.front() = '\n';
    if (quoted && end != std::string::npos) word += '\n';
    words.push_back(std::move(word));
    at = end == std::string::npos ? end : folded.find_first_not_of(' ', end + 1);
  }
  return words;
}

bool is_wanted(const SearchQuery& query, SearchHit::Kind kind) {
  if (kind == SearchHit::Kind::node) return query.nodes;
  return kind == SearchHit::Kind::value ? query.values : query.weights;
}

}  // namespace

std::string folded_for_search(std::string_view text) {
  std::string folded;
  append_folded(folded, text);
  return folded;
}

SearchIndex::SearchIndex(const Model& model, const Layers& layers, const Types* types,
                         Progress& progress) {
  std::vector<std::string> paths(layers.size());
  for (uint32_t i = 0; i < layers.size(); ++i) {
    const Layer& layer = layers[LayerId{i}];
    if (layer.kind == Layer::Kind::scope) {
      paths[i] = layers.path(LayerId{i});
    } else if (layer.parent && layer.graph == layers[layer.parent].graph) {
      paths[i] = paths[layer.parent.index];
    }
  }
  for (GraphId graph : model.graphs()) {
    for (const ValueInfo& input : *model.graph(graph).inputs) {
      if (input.value && !is_weight(model, input.value)) add_value(model, types, input.value);
    }
    for (ValueId weight : model.initializers(graph)) add_value(model, types, weight);
    for (NodeId node : model.nodes(graph)) {
      progress.check();
      add_node(model, node, paths[layers.of(node).index]);
      for (ValueId output : model.node(node).outputs) {
        if (output) add_value(model, types, output);
      }
    }
  }
}

void SearchIndex::add_field(std::string_view field) {
  append_folded(text_, field);
  text_ += '\n';
}

void SearchIndex::add_node(const Model& model, NodeId id, std::string_view layer_path) {
  const Node& node = model.node(id);
  add_field(node.name);
  add_field(node.op_type);
  if (!node.is_standard()) add_field(node.domain);
  if (node.name.find('/') == std::string::npos) add_field(layer_path);
  for (const Attribute& attribute : node.attributes) {
    add_field(attribute.name + '=' + describe(attribute));
  }
  end_entry({SearchHit::Kind::node, id, {}});
}

void SearchIndex::add_value(const Model& model, const Types* types, ValueId id) {
  add_field(model.value(id).name);
  const Shared<Type> type = value_type(model, types, id);
  if (type->kind == Type::Kind::tensor) {
    add_field(type_name(type->element));
    if (type->shape) add_field(format_shape(*type->shape));
  } else {
    add_field(describe(*type));
  }
  end_entry({is_weight(model, id) ? SearchHit::Kind::weight : SearchHit::Kind::value, {}, id});
}

void SearchIndex::end_entry(const SearchHit& hit) {
  entries_.push_back(hit);
  starts_.push_back(text_.size() - 1);
}

std::vector<SearchHit> SearchIndex::find(const SearchQuery& query) const {
  const std::vector<std::string> words = search_words(query.text);
  if (words.empty()) return {};
  const std::string whole_field = '\n' + words.front() + '\n';
  std::vector<SearchHit> exact;
  std::vector<SearchHit> partial;
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (!is_wanted(query, entries_[i].kind)) continue;
    const std::string_view entry(text_.data() + starts_[i], starts_[i + 1] - starts_[i] + 1);
    const auto occurs = [&](const std::string& word) {
      return entry.find(word) != std::string_view::npos;
    };
    if (std::ranges::all_of(words, occurs)) {
      (occurs(whole_field) ? exact : partial).push_back(entries_[i]);
    }
  }
  exact.insert(exact.end(), partial.begin(), partial.end());
  return exact;
}

}  // namespace tare
