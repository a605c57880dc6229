#include "core/io/write_plan.h"

#include <algorithm>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/data_names.h"
#include "core/io/model_encoder.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

constexpr uint64_t aligned_from_bytes = uint64_t{1} << 20;
constexpr uint64_t mapping_alignment = uint64_t{64} << 10;

/// A run of bytes in the data file: one tensor, or several whose sources overlap.
struct Block {
  PayloadPtr bytes;
  std::vector<std::pair<const Tensor*, uint64_t>> tensor_offsets;

  bool is_large() const { return bytes->size() >= aligned_from_bytes; }
  int element_bytes() const { return std::max(1, bit_width(tensor_offsets[0].first->type) / 8); }
};

std::vector<Block> external_blocks(const Model& model, bool all_large) {
  const bool style_is_external = !model.origin().data_files.empty();
  std::vector<Block> blocks;
  std::unordered_set<const Tensor*> seen;
  for_each_tensor(model, [&](const TensorPtr& tensor) {
    if (tensor->bytes() <= small_tensor_bytes || tensor->type == ElementType::string) return;
    const bool external = all_large || tensor->storage == Tensor::Storage::external ||
                          (tensor->storage == Tensor::Storage::fresh && style_is_external);
    if (external && seen.insert(tensor.get()).second)
      blocks.push_back({tensor->data, {{tensor.get(), 0}}});
  });
  return blocks;
}

/// Bytes that several tensors share in the source are written once, so that the output is no
/// larger.
void join_overlapping(std::vector<Block>& blocks) {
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
    if (joined.file != next.file || next.offset >= joined.offset + joined.length) {
      open = block;
      continue;
    }
    open->tensor_offsets.emplace_back(block->tensor_offsets[0].first, next.offset - joined.offset);
    joined.length = std::max(joined.length, next.offset + next.length - joined.offset);
    open->bytes = file_payload(joined);
    block->bytes = nullptr;
  }
  std::erase_if(blocks, [](const Block& block) { return !block.bytes; });
}

void lay_out(WritePlan& plan, std::vector<Block> blocks, bool aligned) {
  // With wider elements first, every tensor starts on an element boundary without padding.
  std::ranges::stable_sort(blocks, {}, [&](const Block& block) {
    return aligned && block.is_large() ? 0 : -block.element_bytes();
  });
  plan.placements.clear();
  plan.data_files.clear();
  PlannedFile file{.name = data_file_name(plan.model->origin(), plan.target)};
  for (const Block& block : blocks) {
    if (aligned && block.is_large()) {
      file.size = (file.size + mapping_alignment - 1) / mapping_alignment * mapping_alignment;
    }
    for (const auto& [tensor, offset] : block.tensor_offsets) {
      plan.placements[tensor] = {0, file.size + offset};
    }
    file.pieces.push_back({file.size, block.bytes});
    file.size += block.bytes->size();
  }
  if (!blocks.empty()) plan.data_files.push_back(std::move(file));
  plan.model_bytes = encoded_size(*plan.model, plan_locator(plan));
}

void place_tensors(WritePlan& plan, bool all_large) {
  const Origin& origin = plan.model->origin();
  std::vector<Block> blocks = external_blocks(*plan.model, all_large);
  join_overlapping(blocks);
  lay_out(plan, blocks, true);
  // Alignment is not worth growing a model for, unless it moves to a data file and grows anyway.
  const bool has_large = std::ranges::any_of(blocks, &Block::is_large);
  if (!has_large || !origin.file || plan.total_bytes() <= origin.file_bytes()) return;
  lay_out(plan, blocks, false);
  if (origin.data_files.empty() && plan.total_bytes() > origin.file_bytes())
    lay_out(plan, blocks, true);
}

}  // namespace

uint64_t WritePlan::total_bytes() const {
  uint64_t bytes = model_bytes;
  for (const PlannedFile& file : data_files) bytes += file.size;
  return bytes;
}

WritePlan plan_write(Snapshot model, const std::filesystem::path& target,
                     const WriteOptions& options) {
  WritePlan plan{.model = std::move(model), .target = target};
  place_tensors(plan, false);
  if (plan.model_bytes <= options.max_model_bytes) return plan;

  const uint64_t embedded_bytes = plan.model_bytes;
  place_tensors(plan, true);
  if (plan.model_bytes > options.max_model_bytes) {
    fail("the model file would take {} even without its large weights, and protobuf's limit is {}",
         format_bytes(plan.model_bytes), format_bytes(options.max_model_bytes));
  }
  plan.notes.push_back(
      fmt::format("The weights go to {}: one file of {} would pass protobuf's limit of 2 GiB.",
                  plan.data_files[0].name, format_bytes(embedded_bytes)));
  return plan;
}

std::filesystem::path optimized_path(const std::filesystem::path& model) {
  const std::filesystem::path name = model.extension() == ".onnx" ? model.stem() : model.filename();
  return model.parent_path() / (name.string() + ".optimized.onnx");
}

}  // namespace tare
