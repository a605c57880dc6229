#include "core/analysis/size/ledger.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include "core/analysis/size/debug_info.h"
#include "core/analysis/size/duplicates.h"
#include "core/analysis/size/transposes.h"
#include "core/analysis/structure/liveness.h"
#include "core/base/text.h"
#include "core/io/write/model_encoder.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

struct KindNames {
  std::string_view key;
  std::string_view title;
};

constexpr std::array<KindNames, byte_kind_count> kind_names{{
    {"needed-weights", "Needed weights"},
    {"duplicates", "Duplicates"},
    {"transposed-copies", "Transposed copies"},
    {"unused-weights", "Unused weights"},
    {"attribute-constants", "Constants in attributes"},
    {"structure", "Graph structure"},
    {"names", "Names"},
    {"shapes", "Shapes"},
    {"doc-strings", "Doc strings"},
    {"debug-metadata", "Debug metadata"},
    {"other-metadata", "Other metadata"},
    {"padding", "Padding"},
    {"unreferenced", "Unreferenced data"},
}};

/// The weights that are waste. Each counts as the first of unused, duplicate and transposed.
std::unordered_map<ValueId, ByteKind> wasted_weights(const Model& model, Progress& progress) {
  std::unordered_map<ValueId, ByteKind> kinds;
  const Liveness liveness(model);
  for (const ValueId weight : weights(model)) {
    if (!liveness.needs(weight)) kinds[weight] = ByteKind::unused_weights;
  }
  if (model.origin().data_missing) return kinds;
  const auto is_needed = [&](ValueId weight) { return !kinds.contains(weight); };
  for (const DuplicateGroup& group : find_duplicates(model, progress)) {
    const auto original = std::ranges::find_if(group.copies, is_needed);
    for (auto copy = original; copy != group.copies.end(); ++copy) {
      if (copy != original) kinds.emplace(*copy, ByteKind::duplicates);
    }
  }
  for (const TransposeGroup& group : find_transposes(model, progress)) {
    if (std::ranges::none_of(group.left, is_needed)) continue;
    for (const ValueId copy : group.right) kinds.emplace(copy, ByteKind::transposed_copies);
  }
  return kinds;
}

/// A tensor's place in a data file.
struct Extent {
  uint64_t offset = 0;
  LedgerRow row;
};

class Accountant {
 public:
  Accountant(Ledger& ledger, Progress& progress)
      : ledger_(ledger), model_(*ledger.model), wasted_(wasted_weights(model_, progress)) {}

  void account_for_disk() {
    const Origin& origin = model_.origin();
    ledger_.files.push_back({origin.path.filename(), origin.file->size()});
    std::unordered_map<const SourceFile*, uint32_t> indices;
    for (const DataFile& data : origin.data_files) {
      if (!data.file || data.file == origin.file) continue;
      indices[data.file.get()] = static_cast<uint32_t>(ledger_.files.size());
      ledger_.files.push_back({data.location, data.file->size()});
    }
    account(
        [](const Tensor& tensor) {
          return tensor.storage == Tensor::Storage::external ? tensor.external
                                                             : std::vector<Entry>{};
        },
        [&](const Tensor& tensor) -> std::optional<Placement> {
          const FileSpan* span = tensor.data->file_span();
          if (span == nullptr || !indices.contains(span->file.get())) return std::nullopt;
          return Placement{indices.at(span->file.get()), span->offset};
        });
  }

  void account_for_plan() {
    const std::filesystem::path& path = model_.origin().path;
    const WritePlan plan = plan_write(ledger_.model, path.empty() ? "model.onnx" : path);
    ledger_.files.push_back({plan.target.filename(), plan.model_bytes});
    for (const PlannedFile& file : plan.data_files) ledger_.files.push_back({file.name, file.size});
    account(plan_locator(plan), [&](const Tensor& tensor) {
      const Placement place = plan.placements.at(&tensor);
      return std::optional(Placement{place.file + 1, place.offset});
    });
  }

 private:
  void account(const Locator& locate,
               const std::function<std::optional<Placement>(const Tensor&)>& place_of) {
    std::vector<std::vector<Extent>> extents(ledger_.files.size());
    std::optional<Charge> last_tensor;
    const uint64_t encoded =
        encoded_size(model_, locate, [&](const Charge& charge, uint64_t bytes) {
          add(row_for(charge, bytes));
          if (charge.tensor == nullptr) return;
          const bool seen = last_tensor && last_tensor->tensor == charge.tensor &&
                            last_tensor->node == charge.node && last_tensor->value == charge.value;
          if (seen) return;
          last_tensor = charge;
          last_tensor->part = Charge::Part::elements;
          const auto place =
              locate(*charge.tensor).empty() ? std::nullopt : place_of(*charge.tensor);
          if (place)
            extents[place->file].push_back(
                {place->offset, row_for(*last_tensor, charge.tensor->bytes())});
        });
    settle_model_file(encoded);
    for (uint32_t file = 1; file < extents.size(); ++file) account_for_data(file, extents[file]);
  }

  /// A file may be encoded less tightly than Tare would, as with padded integers or split fields.
  void settle_model_file(uint64_t encoded) {
    const uint64_t actual = ledger_.files[0].bytes;
    if (actual > encoded) add({.bytes = actual - encoded});
    uint64_t excess = encoded - std::min(actual, encoded);
    for (LedgerRow& row : ledger_.rows) {
      const uint64_t taken = row.kind == ByteKind::structure ? std::min(excess, row.bytes) : 0;
      row.bytes -= taken;
      excess -= taken;
    }
  }

  void account_for_data(uint32_t file, std::vector<Extent>& extents) {
    // Where tensors overlap, the bytes go to one that is needed.
    std::ranges::stable_sort(extents, {}, [](const Extent& each) {
      return std::pair(each.offset, is_waste(each.row.kind));
    });
    uint64_t covered = 0;
    for (Extent& extent : extents) {
      if (extent.offset > covered) {
        constexpr uint64_t widest_alignment = uint64_t{64} << 10;
        const uint64_t alignment =
            std::min(widest_alignment, uint64_t{1} << std::countr_zero(extent.offset));
        const uint64_t gap = extent.offset - covered;
        const bool aligns =
            gap < alignment && (alignment <= 4096 || extent.row.bytes > widest_alignment);
        add({.bytes = gap,
             .kind = aligns ? ByteKind::padding : ByteKind::unreferenced,
             .file = file});
        covered = extent.offset;
      }
      const uint64_t end = std::max(covered, extent.offset + extent.row.bytes);
      extent.row.bytes = end - std::exchange(covered, end);
      extent.row.file = file;
      add(extent.row);
    }
    add({.bytes = ledger_.files[file].bytes - covered,
         .kind = ByteKind::unreferenced,
         .file = file});
  }

  LedgerRow row_for(const Charge& charge, uint64_t bytes) const {
    LedgerRow row{
        .bytes = bytes, .graph = charge.graph, .node = charge.node, .value = charge.value};
    if (charge.node && is_weight_node(model_, charge.node))
      row.value = model_.node(charge.node).output(0);
    row.kind = kind_of(charge, row.value);
    if (charge.part == Charge::Part::elements) {
      row.type = charge.tensor->type;
    } else if (charge.part == Charge::Part::attribute_value && row.value) {
      const AttributeKind kind = model_.node(row.node).attributes[0].kind;
      const bool is_real = kind == AttributeKind::real || kind == AttributeKind::reals;
      const bool is_integer = kind == AttributeKind::integer || kind == AttributeKind::integers;
      row.type = is_real      ? ElementType::float32
                 : is_integer ? ElementType::int64
                              : ElementType::string;
    }
    row.layer = layer_of(row);
    return row;
  }

  ByteKind kind_of(const Charge& charge, ValueId value) const {
    switch (charge.part) {
      case Charge::Part::name:
        return ByteKind::names;
      case Charge::Part::shape:
        return ByteKind::shapes;
      case Charge::Part::doc:
        return is_stack_trace(*charge.text) ? ByteKind::debug_metadata : ByteKind::doc_strings;
      case Charge::Part::metadata:
        return is_debug_key(*charge.text) ? ByteKind::debug_metadata : ByteKind::other_metadata;
      case Charge::Part::attribute_value:
      case Charge::Part::elements:
        if (const auto waste = wasted_.find(value); waste != wasted_.end()) return waste->second;
        return charge.value ? ByteKind::needed_weights : ByteKind::attribute_constants;
      case Charge::Part::structure:
        break;
    }
    return ByteKind::structure;
  }

  LayerId layer_of(const LedgerRow& row) const {
    const Layers& layers = ledger_.layers;
    const NodeId producer = row.value ? model_.value(row.value).producer : NodeId{};
    for (const LayerId layer : {layers.of(row.node), layers.of_weight(row.value),
                                layers.of(producer), layers.of(row.graph)}) {
      if (layer) return layer;
    }
    return root_layer;
  }

  void add(const LedgerRow& row) {
    if (row.bytes == 0) return;
    const auto owner = [](const LedgerRow& each) {
      return std::tie(each.file, each.graph, each.node, each.value);
    };
    for (auto last = ledger_.rows.rbegin();
         last != ledger_.rows.rend() && owner(*last) == owner(row); ++last) {
      if (last->kind != row.kind || last->type != row.type) continue;
      last->bytes += row.bytes;
      return;
    }
    ledger_.rows.push_back(row);
  }

  Ledger& ledger_;
  const Model& model_;
  std::unordered_map<ValueId, ByteKind> wasted_;
};

}  // namespace

std::string_view byte_kind_key(ByteKind kind) {
  return kind_names[static_cast<size_t>(kind)].key;
}

std::string_view byte_kind_title(ByteKind kind) {
  return kind_names[static_cast<size_t>(kind)].title;
}

bool is_waste(ByteKind kind) {
  return kind == ByteKind::duplicates || kind == ByteKind::transposed_copies ||
         kind == ByteKind::unused_weights || kind == ByteKind::debug_metadata ||
         kind == ByteKind::unreferenced;
}

uint64_t Ledger::total_bytes() const {
  uint64_t bytes = 0;
  for (const LedgerFile& file : files) bytes += file.bytes;
  return bytes;
}

BytesByKind Ledger::by_kind() const {
  BytesByKind bytes{};
  for (const LedgerRow& row : rows) bytes[static_cast<size_t>(row.kind)] += row.bytes;
  return bytes;
}

Ledger make_ledger(const Snapshot& model, Progress& progress) {
  Ledger ledger{model, Layers(*model, progress)};
  Accountant accountant(ledger, progress);
  progress.begin("Counting bytes");
  if (model->is_as_read() && model->origin().file) {
    accountant.account_for_disk();
  } else {
    accountant.account_for_plan();
  }
  return ledger;
}

std::vector<HeadlinePart> headline_parts(const Ledger& ledger) {
  constexpr std::array<std::pair<ByteKind, std::string_view>, 8> phrases{{
      {ByteKind::duplicates, "is stored twice"},
      {ByteKind::transposed_copies, "is a transposed copy"},
      {ByteKind::unused_weights, "is never used"},
      {ByteKind::unreferenced, "is data that nothing refers to"},
      {ByteKind::debug_metadata, "is debug metadata"},
      {ByteKind::names, "is names"},
      {ByteKind::doc_strings, "is doc strings"},
      {ByteKind::other_metadata, "is other metadata"},
  }};
  const uint64_t total = ledger.total_bytes();
  const BytesByKind bytes = ledger.by_kind();
  std::vector<HeadlinePart> parts;
  for (const auto& [kind, phrase] : phrases) {
    // Waste is worth a mention from 1%, and what has some use from 5%.
    const uint64_t part = bytes[static_cast<size_t>(kind)];
    if (part == 0 || part < total / (is_waste(kind) ? 100 : 20)) continue;
    parts.push_back({part, phrase});
  }
  std::ranges::stable_sort(parts, std::greater(), &HeadlinePart::bytes);
  return parts;
}

std::string headline(const Ledger& ledger) {
  uint64_t needed = ledger.total_bytes();
  const std::vector<HeadlinePart> parts = headline_parts(ledger);
  if (parts.empty())
    return fmt::format("{}, and practically all of it is needed.", format_bytes(needed));
  std::string text = format_bytes(needed) + ": ";
  for (const auto& [part, phrase] : parts) {
    text += fmt::format("{} {}, ", format_bytes(part), phrase);
    needed -= part;
  }
  return text + fmt::format("and {} is needed.", format_bytes(needed));
}

}  // namespace tare
