// Accounts for every byte of a model's files. Each byte is in exactly one row, which says what it
// is for (needed weights, duplicates, names...) and where it belongs, so rows add up to the size on
// disk.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/structure/layers.h"
#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

enum class ByteKind : uint8_t {
  needed_weights,
  duplicates,
  transposed_copies,
  unused_weights,
  attribute_constants,
  structure,
  names,
  shapes,
  doc_strings,
  debug_metadata,
  other_metadata,
  padding,
  unreferenced,
};

inline constexpr size_t byte_kind_count = 13;
using BytesByKind = std::array<uint64_t, byte_kind_count>;

/// For JSON: "needed-weights".
std::string_view byte_kind_key(ByteKind kind);
/// For people: "Needed weights".
std::string_view byte_kind_title(ByteKind kind);
/// Whether the model would do the same without these bytes, and lose no name or note of use.
bool is_waste(ByteKind kind);

struct LedgerRow {
  uint64_t bytes = 0;
  ByteKind kind = ByteKind::structure;
  /// Of a tensor's elements; undefined for all other bytes.
  ElementType type = ElementType::undefined;
  /// An index into the ledger's files.
  uint32_t file = 0;
  /// Whom the bytes belong to, as far as they belong to anyone. A Constant has node and value.
  GraphId graph;
  NodeId node;
  ValueId value;
  LayerId layer = root_layer;

  bool is_elements() const { return type != ElementType::undefined; }
};

struct LedgerFile {
  std::string name;
  uint64_t bytes = 0;
};

struct Ledger {
  Snapshot model;
  Layers layers;
  /// The model file first. These are the files on disk for a model that is as it was read, and
  /// otherwise those that saving it would write.
  std::vector<LedgerFile> files;
  std::vector<LedgerRow> rows;

  uint64_t total_bytes() const;
  BytesByKind by_kind() const;
};

/// Reads only the tensors that might be duplicates or transposes of others.
Ledger make_ledger(const Snapshot& model, Progress& progress);

struct HeadlinePart {
  uint64_t bytes = 0;
  /// "is stored twice".
  std::string_view phrase;
};

/// The kinds of bytes that are not needed, and are many enough to mention. Largest first.
std::vector<HeadlinePart> headline_parts(const Ledger& ledger);
/// "391.4 MB: 193.6 MB is stored twice, 79.7 MB is a transposed copy, and 118.1 MB is needed."
std::string headline(const Ledger& ledger);

}  // namespace tare
