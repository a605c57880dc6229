#include "core/runtime/model_files.h"

#include <unordered_map>

#include <fmt/format.h>

#include "core/io/write/model_encoder.h"
#include "core/io/write/piece_writer.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

/// The runtime reads a model file whole, and then copies the weights out of it. What a file points
/// to, it maps.
constexpr uint64_t most_bytes_to_parse = uint64_t{256} << 20;
/// Smaller weights are embedded, where shape inference can read them.
constexpr uint64_t least_bytes_to_map = uint64_t{64} << 10;

std::vector<Entry> entries(const std::filesystem::path& file, uint64_t offset, uint64_t length) {
  return {{"location", std::filesystem::canonical(file).relative_path()},
          {"offset", std::to_string(offset)},
          {"length", std::to_string(length)}};
}

void write_scratch_file(const std::filesystem::path& path, std::vector<Piece> pieces,
                        Progress& progress) {
  std::filesystem::remove(path);
  const uint64_t size = pieces.back().offset + pieces.back().bytes->size();
  write_pieces({path.filename(), size, std::move(pieces)}, path.parent_path(), path, progress,
               Durability::none);
}

}  // namespace

std::vector<Entry> ModelFiles::locate(const PayloadPtr& payload, Progress& progress) {
  const FileSpan* span = payload->file_span();
  if (span != nullptr && span->file->is_at(span->file->path()) && !span->file->changed_on_disk())
    return entries(span->file->path(), span->offset, span->length);
  if (!written_.contains(payload->serial())) {
    const std::filesystem::path path = folder_ / fmt::format("weight-{}", payload->serial());
    write_scratch_file(path, {{0, payload}}, progress);
    written_[payload->serial()] = {payload, path};
  }
  return entries(written_[payload->serial()].path, 0, payload->size());
}

ModelFile ModelFiles::file_of(const Snapshot& model, Progress& progress) {
  const Origin& origin = model->origin();
  if (model->is_as_read() && origin.is_on_disk() && origin.file->size() <= most_bytes_to_parse)
    return {origin.path};

  std::erase_if(written_, [](const auto& entry) {
    return entry.second.payload.expired() && std::filesystem::remove(entry.second.path);
  });
  std::unordered_map<const Tensor*, std::vector<Entry>> places;
  for (const ValueId weight : weights(*model)) {
    const TensorPtr tensor = stored_tensor(*model, weight);
    if (tensor && tensor->bytes() >= least_bytes_to_map && !tensor->opaque &&
        tensor->type != ElementType::string)
      places[tensor.get()] = locate(tensor->data, progress);
  }
  const auto place_of = [&](const Tensor& tensor) {
    const auto found = places.find(&tensor);
    return found == places.end() ? std::vector<Entry>() : found->second;
  };
  const std::filesystem::path path = folder_ / "model.onnx";
  write_scratch_file(path, encode_model(*model, place_of), progress);
  return {path, true};
}

}  // namespace tare
