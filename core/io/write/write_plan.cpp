#include "core/io/write/write_plan.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file_kinds.h"
#include "core/io/write/data_layout.h"
#include "core/io/write/data_names.h"
#include "core/io/write/storage.h"

namespace tare {
namespace {

/// The limit that a split model was probably written with.
std::optional<uint64_t> source_part_bytes(const Origin& origin) {
  if (!has_numbered_parts(origin)) return std::nullopt;
  uint64_t largest = origin.data_files.size() == 1 ? default_data_file_bytes : 0;
  for (const DataFile& data : origin.data_files)
    largest = std::max(largest, data.file ? data.file->size() : default_data_file_bytes);
  return largest;
}

/// Transformers.js takes the number of chunks from a configuration file, and fails if one is
/// missing.
void keep_chunks(const Origin& origin, size_t chunks, DataLayout& layout) {
  layout.part_count = chunks;
  for (const DataFile& data : origin.data_files) {
    const std::optional<size_t> number = chunk_number(origin, data);
    if (number && data.file) layout.source_parts[data.file.get()] = *number;
  }
}

DataLayout layout_for(const Origin& origin, size_t chunks, const std::filesystem::path& target,
                      const WriteOptions& options) {
  DataLayout layout{.part_bytes = options.data_file_bytes};
  if (options.storage == StorageStyle::embedded) {
    layout.reach = DataLayout::Reach::none;
  } else if (options.storage == StorageStyle::external || options.data_file_bytes) {
    layout.reach = DataLayout::Reach::weights;
  } else {
    layout.part_bytes = source_part_bytes(origin);
  }
  if (chunks > 0 && options.storage != StorageStyle::embedded && !layout.part_bytes)
    keep_chunks(origin, chunks, layout);
  layout.name_of = [target, chunks, split = layout.part_bytes.has_value()](size_t part) {
    if (chunks > 0) return chunk_name(target, part);
    return split ? part_name(target, part) : data_file_name(target);
  };
  if (origin.file) layout.source_bytes = origin.file_bytes();
  return layout;
}

void note_chunks(WritePlan& plan, size_t chunks) {
  if (chunks == 0) return;
  const std::vector<PlannedFile>& files = plan.data_files;
  if (files.size() != chunks) {
    plan.notes.push_back(fmt::format(
        "The model had {} and now has {}. For Transformers.js, change use_external_data_format in "
        "config.json to match.",
        counted(chunks, "data file"), files.size()));
  } else if (files.back().size == 0) {
    plan.notes.push_back(
        fmt::format("{} is empty. It is there because Transformers.js fetches {} for this model.",
                    files.back().name, counted(chunks, "data file")));
  }
}

/// Moves more and more tensors to data files, until the model file is within protobuf's limit.
void move_weights_out(WritePlan& plan, DataLayout layout, const WriteOptions& options) {
  const uint64_t embedded_bytes = plan.model_bytes;
  for (const auto reach : {DataLayout::Reach::weights, DataLayout::Reach::all}) {
    layout.reach = reach;
    lay_out_data({&plan, 1}, layout);
    if (plan.model_bytes > options.max_model_bytes) continue;
    plan.notes.push_back(
        fmt::format("The weights go to {}: one file of {} would pass protobuf's limit of 2 GiB.",
                    plan.data_files[0].name, format_bytes(embedded_bytes)));
    return;
  }
  fail("the model file would take {} even without its large weights, and protobuf's limit is {}",
       format_bytes(plan.model_bytes), format_bytes(options.max_model_bytes));
}

}  // namespace

uint64_t WritePlan::total_bytes() const {
  uint64_t bytes = model_bytes;
  for (const PlannedFile& file : data_files) bytes += file.size;
  return bytes;
}

WritePlan plan_write(Snapshot model, const std::filesystem::path& target,
                     const WriteOptions& options) {
  require_consistent(options);
  WritePlan plan{.model = std::move(model), .target = target};
  const Origin& origin = plan.model->origin();
  const size_t chunks = chunk_count(origin);
  const DataLayout layout = layout_for(origin, chunks, target, options);
  lay_out_data({&plan, 1}, layout);
  if (plan.model_bytes > options.max_model_bytes && options.storage != StorageStyle::embedded)
    move_weights_out(plan, layout, options);
  note_chunks(plan, chunks);
  return plan;
}

std::filesystem::path optimized_path(const std::filesystem::path& model) {
  const std::filesystem::path name = has_onnx_extension(model) ? model.stem() : model.filename();
  return model.parent_path() / (name.string() + ".optimized.onnx");
}

}  // namespace tare
