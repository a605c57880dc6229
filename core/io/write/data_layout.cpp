#include "core/io/write/data_layout.h"

#include <algorithm>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/write/model_encoder.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

using Reach = DataLayout::Reach;

constexpr uint64_t aligned_from_bytes = uint64_t{1} << 20;
constexpr uint64_t mapping_alignment = uint64_t{64} << 10;

/// A run of bytes in a data file: one tensor, or several that are equal or whose sources overlap.
struct Block {
  PayloadPtr bytes;
  std::vector<std::pair<const Tensor*, uint64_t>> tensor_offsets;
  int element_bytes = 1;
  /// Where the number of parts is fixed.
  size_t part = 0;

  bool is_large() const { return bytes->size() >= aligned_from_bytes; }
  void add(const Tensor& tensor, uint64_t offset) {
    tensor_offsets.emplace_back(&tensor, offset);
    element_bytes = std::max(element_bytes, bit_width(tensor.type) / 8);
  }
};

/// Leaves out the indices of sparse tensors, which ONNX's checker cannot read from a data file,
/// and other attributes, for which ONNX Runtime's kernels do not know the model's folder.
std::unordered_set<const Tensor*> movable_tensors(const Model& model) {
  std::unordered_set<const Tensor*> movable;
  for (const ValueId weight : weights(model)) {
    const SparseTensorPtr sparse = stored_sparse_tensor(model, weight);
    movable.insert(sparse ? sparse->values.get() : stored_tensor(model, weight).get());
  }
  return movable;
}

std::vector<const Tensor*> external_tensors(const Model& model, Reach reach) {
  std::vector<const Tensor*> tensors;
  if (reach == Reach::none) return tensors;
  const bool style_is_external = !model.origin().data_files.empty();
  std::optional<std::unordered_set<const Tensor*>> movable;
  const auto goes_out = [&](const Tensor& tensor) {
    if (reach == Reach::all || tensor.storage == Tensor::Storage::external) return true;
    const bool follows_style = tensor.storage == Tensor::Storage::fresh && style_is_external;
    if (reach == Reach::as_stored && !follows_style) return false;
    if (!movable) movable = movable_tensors(model);
    return movable->contains(&tensor);
  };
  for_each_tensor(model, [&](const TensorPtr& tensor) {
    if (tensor->bytes() > small_tensor_bytes && tensor->type != ElementType::string &&
        goes_out(*tensor))
      tensors.push_back(tensor.get());
  });
  return tensors;
}

std::vector<Block> blocks_of(std::span<const WritePlan> plans, const DataLayout& layout) {
  std::vector<Block> blocks;
  std::unordered_map<const Payload*, size_t> by_payload;
  for (const WritePlan& plan : plans) {
    for (const Tensor* tensor : external_tensors(*plan.model, layout.reach)) {
      const auto twin = layout.twins.find(tensor);
      const PayloadPtr& bytes = (twin == layout.twins.end() ? tensor : twin->second)->data;
      const auto [place, is_new] = by_payload.try_emplace(bytes.get(), blocks.size());
      if (is_new) blocks.push_back({bytes});
      blocks[place->second].add(*tensor, 0);
    }
  }
  return blocks;
}

/// Bytes that several tensors share in the source are written once, so that the output is no
/// larger.
void join_overlapping(std::vector<Block>& blocks, uint64_t most_bytes) {
  std::vector<Block*> spans;
  for (Block& block : blocks) {
    if (block.bytes->file_span()) spans.push_back(&block);
  }
  std::ranges::stable_sort(spans, {}, [](const Block* block) {
    return std::pair(block->bytes->file_span()->file.get(), block->bytes->file_span()->offset);
  });
  Block* open = nullptr;
  for (Block* block : spans) {
    const FileSpan next = *block->bytes->file_span();
    FileSpan joined = open ? *open->bytes->file_span() : FileSpan{};
    const uint64_t offset = next.offset - joined.offset;
    if (open == nullptr || joined.file != next.file || offset >= joined.length ||
        offset + next.length > std::max(most_bytes, joined.length)) {
      open = block;
      continue;
    }
    for (const auto& placed : block->tensor_offsets) open->add(*placed.first, offset);
    joined.length = std::max(joined.length, offset + next.length);
    open->bytes = file_payload(joined);
    block->bytes = nullptr;
  }
  std::erase_if(blocks, [](const Block& block) { return !block.bytes; });
}

/// Leaves a part empty only if there are too few blocks, and then the last ones.
void spread_over_parts(std::vector<Block>& blocks, const DataLayout& layout) {
  struct Part {
    std::vector<Block*> blocks;
    uint64_t bytes = 0;

    void add(Block* block) {
      blocks.push_back(block);
      bytes += block->bytes->size();
    }
    size_t count() const { return blocks.size(); }
  };
  std::vector<Part> parts(layout.part_count);
  std::vector<Block*> fresh;
  for (Block& block : blocks) {
    const FileSpan* span = block.bytes->file_span();
    const auto home = layout.source_parts.find(span ? span->file.get() : nullptr);
    if (home == layout.source_parts.end()) {
      fresh.push_back(&block);
    } else {
      parts.at(home->second).add(&block);
    }
  }
  std::ranges::stable_sort(fresh, std::greater(),
                           [](const Block* block) { return block->bytes->size(); });
  for (Block* block : fresh) std::ranges::min_element(parts, {}, &Part::bytes)->add(block);

  for (Part& part : parts) {
    if (part.count() > 0) continue;
    Part& fullest = *std::ranges::max_element(parts, {}, &Part::count);
    if (fullest.count() < 2) break;
    part.blocks.push_back(fullest.blocks.back());
    fullest.blocks.pop_back();
  }
  std::erase_if(parts, [](const Part& part) { return part.count() == 0; });
  for (size_t index = 0; index < parts.size(); ++index) {
    for (Block* block : parts[index].blocks) block->part = index;
  }
}

/// Returns the size of all files.
uint64_t place_blocks(std::span<WritePlan> plans, std::vector<Block> blocks,
                      const DataLayout& layout, bool aligned) {
  // With wider elements first, every tensor starts on an element boundary without padding.
  std::ranges::stable_sort(blocks, {}, [&](const Block& block) {
    return aligned && block.is_large() ? 0 : -block.element_bytes;
  });
  std::vector<PlannedFile> files;
  const auto add_file = [&] { files.push_back({.name = layout.name_of(files.size())}); };
  while (files.size() < layout.part_count) add_file();
  Placements placements;
  for (const Block& block : blocks) {
    if (files.empty()) add_file();
    size_t part = layout.part_count > 0 ? block.part : files.size() - 1;
    const uint64_t step = aligned && block.is_large() ? mapping_alignment : 1;
    uint64_t start = (files[part].size + step - 1) / step * step;
    if (start > 0 && start + block.bytes->size() > layout.part_bytes.value_or(UINT64_MAX)) {
      part = files.size();
      start = 0;
      add_file();
    }
    for (const auto& [tensor, offset] : block.tensor_offsets)
      placements[tensor] = {static_cast<uint32_t>(part), start + offset};
    files[part].pieces.push_back({start, block.bytes});
    files[part].size = start + block.bytes->size();
  }

  uint64_t total = 0;
  for (const PlannedFile& file : files) total += file.size;
  plans[0].data_files = std::move(files);
  plans[0].placements = std::move(placements);
  for (WritePlan& plan : plans.subspan(1)) {
    plan.data_files = plans[0].data_files;
    plan.placements = plans[0].placements;
  }
  for (WritePlan& plan : plans) {
    plan.model_bytes = encoded_size(*plan.model, plan_locator(plan));
    total += plan.model_bytes;
  }
  return total;
}

std::vector<std::string> oversize_notes(const std::vector<PlannedFile>& files, uint64_t limit) {
  const auto is_over = [&](const PlannedFile& file) { return file.size > limit; };
  const auto count = static_cast<uint64_t>(std::ranges::count_if(files, is_over));
  if (count == 0) return {};
  const PlannedFile& largest = *std::ranges::max_element(files, {}, &PlannedFile::size);
  return {fmt::format("A tensor is never split, so {} larger than {}: {} takes {}.",
                      counted(count, "data file is", "data files are"), format_bytes(limit),
                      largest.name, format_bytes(largest.size))};
}

}  // namespace

void lay_out_data(std::span<WritePlan> plans, const DataLayout& layout) {
  const uint64_t part_bytes = layout.part_bytes.value_or(UINT64_MAX);
  std::vector<Block> blocks = blocks_of(plans, layout);
  join_overlapping(blocks, part_bytes);
  if (layout.part_count > 0) spread_over_parts(blocks, layout);
  const uint64_t source_bytes = layout.source_bytes.value_or(UINT64_MAX);
  // Alignment is not worth growing a model for, unless it moves to a data file and grows anyway.
  if (place_blocks(plans, blocks, layout, true) > source_bytes &&
      std::ranges::any_of(blocks, &Block::is_large) &&
      place_blocks(plans, blocks, layout, false) > source_bytes &&
      plans[0].model->origin().data_files.empty()) {
    place_blocks(plans, blocks, layout, true);
  }
  plans[0].notes = oversize_notes(plans[0].data_files, part_bytes);
}

}  // namespace tare
