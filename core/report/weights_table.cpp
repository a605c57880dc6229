#include "core/report/weights_table.h"

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/format.h>

#include "core/analysis/structure/search.h"
#include "core/base/csv.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

class WeightLister {
 public:
  explicit WeightLister(const Ledger& ledger)
      : ledger_(ledger),
        model_(*ledger.model),
        of_value_(model_.value_limit()),
        of_node_(model_.node_limit()),
        graph_labels_(model_.graph_limit()) {
    for (const LedgerRow& row : ledger.rows) {
      if (!row.is_elements()) continue;
      if (row.value) of_value_[row.value.index] = &row;
      if (row.node) of_node_[row.node.index] = &row;
    }
    for (const GraphId graph : model_.graphs()) {
      graph_labels_[graph.index] = graph_label(model_, graph);
    }
  }

  std::vector<WeightRow> list() && {
    for (const ValueId weight : weights(model_)) add_weight(weight);
    for (const GraphId graph : model_.graphs()) {
      for (const NodeId node : model_.nodes(graph)) {
        if (!is_weight_node(model_, node)) add_attributes(node);
      }
    }
    return std::move(rows_);
  }

 private:
  void add_weight(ValueId id) {
    const Value& value = model_.value(id);
    WeightRow row{.node = value.producer, .value = id, .name = value.name};
    if (const TensorPtr tensor = stored_tensor(model_, id)) {
      row.type = tensor->type;
      row.dims = tensor->dims;
    } else {
      const Shared<Type> type = known_type(model_, id);
      row.type = type->element;
      row.dims = type->fixed_dims().value_or(Dims{});
    }
    row.bytes = weight_bytes(model_, id);
    row.readers = readers(model_, id).size();
    add(std::move(row), of_value_[id.index], ledger_.layers.of_weight(id), value.graph);
  }

  void add_attributes(NodeId id) {
    const Node& node = model_.node(id);
    for (const Attribute& attribute : node.attributes) {
      for (const TensorPtr& tensor : attribute.tensors) {
        add({.node = id,
             .name = node_label(model_, id) + ':' + attribute.name,
             .type = tensor->type,
             .dims = tensor->dims,
             .bytes = tensor->bytes(),
             .readers = 1},
            of_node_[id.index], ledger_.layers.of(id), node.graph);
      }
    }
  }

  void add(WeightRow row, const LedgerRow* entry, LayerId layer, GraphId graph) {
    row.elements = element_count(row.dims).value_or(0);
    if (entry) row.kind = entry->kind;
    row.file = ledger_.files[entry ? entry->file : 0].name;
    if (layer) row.layer = ledger_.layers.path(layer);
    row.graph = graph_labels_[graph.index];
    row.search_text = folded_for_search(
        fmt::format("{} {} {} {} {} {}", row.name, type_name(row.type), format_dims(row.dims),
                    weight_status(row.kind), row.layer, graph == main_graph ? "" : row.graph));
    rows_.push_back(std::move(row));
  }

  const Ledger& ledger_;
  const Model& model_;
  std::vector<const LedgerRow*> of_value_;
  std::vector<const LedgerRow*> of_node_;
  std::vector<std::string> graph_labels_;
  std::vector<WeightRow> rows_;
};

/// Puts its length before each run of digits, so that comparing bytes compares numbers.
std::string natural_key(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  std::string key;
  while (!text.empty()) {
    const bool is_number = text.front() >= '0' && text.front() <= '9';
    const size_t length = std::min(
        text.size(), is_number ? text.find_first_not_of(digits) : text.find_first_of(digits));
    if (is_number) key += {'0', static_cast<char>(std::min<size_t>(length, 127))};
    key += text.substr(0, length);
    text.remove_prefix(length);
  }
  return key;
}

/// Makes each key once, and keeps the model's order among equal ones.
template <typename KeyOf>
void sort_rows(std::span<const WeightRow> rows, std::vector<uint32_t>& chosen, bool descending,
               KeyOf key_of) {
  std::vector<decltype(key_of(rows.front()))> keys(rows.size());
  for (const uint32_t index : chosen) keys[index] = key_of(rows[index]);
  std::ranges::stable_sort(chosen, [&](uint32_t left, uint32_t right) {
    return descending ? keys[right] < keys[left] : keys[left] < keys[right];
  });
}

void sort_rows(std::span<const WeightRow> rows, std::vector<uint32_t>& chosen,
               const WeightQuery& query) {
  const auto by = [&](auto key_of) { sort_rows(rows, chosen, query.descending, key_of); };
  switch (query.column) {
    case WeightColumn::name:
      return by([](const WeightRow& row) { return natural_key(row.name); });
    case WeightColumn::layer:
      return by([](const WeightRow& row) { return natural_key(row.layer); });
    case WeightColumn::type:
      return by([](const WeightRow& row) { return natural_key(type_name(row.type)); });
    case WeightColumn::shape:
      return by([](const WeightRow& row) { return row.dims; });
    case WeightColumn::status:
      return by([](const WeightRow& row) { return weight_status(row.kind); });
    case WeightColumn::elements:
      return by([](const WeightRow& row) { return row.elements; });
    case WeightColumn::bytes:
      return by([](const WeightRow& row) { return row.bytes; });
  }
}

}  // namespace

std::string_view weight_status(ByteKind kind) {
  switch (kind) {
    case ByteKind::duplicates:
      return "duplicate";
    case ByteKind::transposed_copies:
      return "transposed";
    case ByteKind::unused_weights:
      return "unused";
    default:
      return "needed";
  }
}

std::vector<WeightRow> list_weights(const Ledger& ledger) {
  return WeightLister(ledger).list();
}

std::vector<uint32_t> query_weights(std::span<const WeightRow> rows, const WeightQuery& query) {
  std::istringstream stream(folded_for_search(query.words));
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);

  std::vector<uint32_t> chosen;
  for (uint32_t index = 0; index < rows.size(); ++index) {
    const auto has = [&](const std::string& word) {
      return rows[index].search_text.find(word) != std::string::npos;
    };
    if (std::ranges::all_of(words, has)) chosen.push_back(index);
  }
  sort_rows(rows, chosen, query);
  return chosen;
}

std::string to_csv(std::span<const WeightRow> rows, std::span<const uint32_t> chosen,
                   char separator) {
  using Line = std::array<std::string, 10>;
  std::string text;
  const auto add = [&](const Line& line) {
    for (const std::string& field : line) (text += csv_field(field)) += separator;
    text.back() = '\n';
  };
  add({"name", "type", "shape", "elements", "bytes", "status", "layer", "graph", "readers",
       "file"});
  for (const uint32_t index : chosen) {
    const WeightRow& row = rows[index];
    add({row.name, type_name(row.type), folded_for_search(format_dims(row.dims)),
         std::to_string(row.elements), std::to_string(row.bytes),
         std::string(weight_status(row.kind)), row.layer, row.graph, std::to_string(row.readers),
         row.file});
  }
  return text;
}

}  // namespace tare
