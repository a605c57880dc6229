// Every stored tensor of a model as a row of a table, to sort, filter and export.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/size/ledger.h"

namespace tare {

struct WeightRow {
  /// A tensor in an attribute of an operator other than Constant has only its node.
  NodeId node;
  ValueId value;
  std::string name;
  ElementType type = ElementType::undefined;
  Dims dims;
  uint64_t elements = 0;
  /// Once loaded. A sparse tensor counts its values and their indices.
  uint64_t bytes = 0;
  ByteKind kind = ByteKind::needed_weights;
  std::string layer;
  std::string graph;
  std::string file;
  size_t readers = 0;
  /// All that a filter can match, in lower case.
  std::string search_text;
};

enum class WeightColumn : uint8_t { name, layer, type, shape, status, elements, bytes };

struct WeightQuery {
  /// A row must hold each word in its name, type, shape, status, layer or graph, in any case.
  std::string words;
  WeightColumn column = WeightColumn::bytes;
  bool descending = true;
};

/// "needed", "duplicate", "transposed", "unused".
std::string_view weight_status(ByteKind kind);

/// Reads no weight.
std::vector<WeightRow> list_weights(const Ledger& ledger);
/// The indices of the rows that match, in order. Numbers within names sort by their value.
std::vector<uint32_t> query_weights(std::span<const WeightRow> rows, const WeightQuery& query);
/// A heading and the chosen rows, with exact numbers; see csv_field().
std::string to_csv(std::span<const WeightRow> rows, std::span<const uint32_t> chosen,
                   char separator = ',');

}  // namespace tare
