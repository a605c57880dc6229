#include "core/io/read/reader.h"

#include "core/io/read/foreign_formats.h"
#include "core/io/read/model_parser.h"
#include "core/io/read/name_resolver.h"
#include "core/io/read/record_counts.h"

namespace tare {
namespace {

constexpr int64_t oldest_ir_version = 3;
constexpr int64_t newest_ir_version = 14;

void check_header(const ParsedModel& parsed, Origin& origin) {
  const Header& header = parsed.header;
  if (!header.ir_version) fail("it is not an ONNX model: it states no IR version");
  if (!parsed.main) fail("it holds no graph, so it is truncated or is not an ONNX model");
  if (*header.ir_version < oldest_ir_version) {
    fail("its IR version is {}, and the oldest that can be read is {}", *header.ir_version,
         oldest_ir_version);
  }
  if (header.opsets.empty()) fail("it imports no opset, so it is truncated or incomplete");
  if (*header.ir_version > newest_ir_version) {
    origin.warnings.push_back(fmt::format(
        "IR version {} is newer than the {} that Tare knows. What is new in it stays untouched.",
        *header.ir_version, newest_ir_version));
  }
}

Snapshot read_payload(const PayloadPtr& input, Origin origin, Progress& progress,
                      const ReadOptions& options) {
  progress.begin("Reading the graph", input->size());
  WireReader in(input);
  const std::string start(in.take(std::min<uint64_t>(input->size(), 256)));
  in.seek(0);
  if (const std::string_view format = foreign_format(start); !format.empty()) fail("{}", format);

  check_record_counts(input, progress);

  ExternalData external(origin, options.allow_missing_data);
  TensorParser tensors(in, external, progress);
  ParsedModel parsed = parse_model(in, tensors, progress);
  check_header(parsed, origin);
  for (const ElementType type : tensors.unknown_types()) {
    origin.warnings.push_back(
        fmt::format("Element type {} is unknown. Tensors of that type stay untouched.",
                    static_cast<int>(type)));
  }
  return resolve_names(std::move(parsed), std::move(origin), progress);
}

}  // namespace

Snapshot read_model(const std::filesystem::path& path, Progress& progress,
                    const ReadOptions& options) {
  const SourceFilePtr file = SourceFile::open(path);
  try {
    return read_payload(file_payload({file, 0, file->size()}), {file->path(), file}, progress,
                        options);
  } catch (const Cancelled&) {
    throw;
  } catch (const std::runtime_error& error) {
    const auto* known = dynamic_cast<const Error*>(&error);
    throw Error(fmt::format("cannot read {}: {}", path.string(), error.what()),
                known ? known->number() : 0);
  }
}

Snapshot read_model_bytes(std::string bytes, Progress& progress) {
  return read_payload(memory_payload(std::move(bytes)), {}, progress, {});
}

}  // namespace tare
