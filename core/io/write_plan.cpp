#include "core/io/write_plan.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/data_layout.h"
#include "core/io/data_names.h"
#include "core/io/storage.h"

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

DataLayout layout_for(const Origin& origin, const std::filesystem::path& target,
                      const WriteOptions& options) {
  DataLayout layout{.part_bytes = options.data_file_bytes};
  if (options.storage == StorageStyle::embedded) {
    layout.reach = DataLayout::Reach::none;
  } else if (options.storage == StorageStyle::external || options.data_file_bytes) {
    layout.reach = DataLayout::Reach::weights;
  } else {
    layout.part_bytes = source_part_bytes(origin);
  }
  layout.name_of = [&origin, target, split = layout.part_bytes.has_value()](size_t part) {
    return split ? part_name(target, part) : data_file_name(origin, target);
  };
  if (origin.file) layout.source_bytes = origin.file_bytes();
  return layout;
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
  DataLayout layout = layout_for(plan.model->origin(), target, options);
  lay_out_data({&plan, 1}, layout);
  if (plan.model_bytes <= options.max_model_bytes || options.storage == StorageStyle::embedded)
    return plan;

  const uint64_t embedded_bytes = plan.model_bytes;
  for (const auto reach : {DataLayout::Reach::weights, DataLayout::Reach::all}) {
    layout.reach = reach;
    lay_out_data({&plan, 1}, layout);
    if (plan.model_bytes > options.max_model_bytes) continue;
    plan.notes.push_back(
        fmt::format("The weights go to {}: one file of {} would pass protobuf's limit of 2 GiB.",
                    plan.data_files[0].name, format_bytes(embedded_bytes)));
    return plan;
  }
  fail("the model file would take {} even without its large weights, and protobuf's limit is {}",
       format_bytes(plan.model_bytes), format_bytes(options.max_model_bytes));
}

std::filesystem::path optimized_path(const std::filesystem::path& model) {
  const std::filesystem::path name = model.extension() == ".onnx" ? model.stem() : model.filename();
  return model.parent_path() / (name.string() + ".optimized.onnx");
}

}  // namespace tare
