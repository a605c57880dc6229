// Building models from ONNX's text format, and looking at them through libonnx and protobuf,
// which share no code with Tare's own reader and writer.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/os/scratch_folder.h"
#include "core/ir/model.h"

namespace tare::testing {

class TempFolder : public ScratchFolder {
 public:
  std::filesystem::path operator/(std::string_view name) const { return path() / name; }
  /// The names in it, sorted.
  std::vector<std::string> names() const;
  /// The size of all its files.
  uint64_t bytes() const;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);
/// A program in build/bin.
std::filesystem::path program(std::string_view name);

/// The bytes of a model given in ONNX's text format. Without a leading <...> header it has IR 10
/// and opset 21. A float tensor given a single value, as in `float[32,32] w = {7}`, is filled with
/// pseudo-random raw data from that seed; a negative seed gives the transpose of the positive one.
std::string encode_text(std::string_view text);
/// The bytes of a model given in protobuf's text format, for what ONNX's cannot say.
std::string encode_proto_text(std::string_view text);
/// Reads a model from bytes.
Snapshot load_bytes(std::string_view bytes);
/// Reads a model from ONNX's text format; see encode_text().
Snapshot parse(std::string_view text);
/// The bytes of the model file that saving gives.
std::string saved_bytes(const Snapshot& model);

/// Protobuf's dump of an encoded model, for comparing field for field.
std::string dump(std::string_view bytes);
/// What ONNX's checker objects to in a saved model, or "".
std::string checker_complaint(const std::filesystem::path& path);
std::string checker_complaint(const Snapshot& model);

/// A graph on one line, as in "[w] t = MatMul(x, w); y = If(c){...}{...}": initializers first.
std::string sketch(const Model& model, GraphId graph = main_graph);
/// The first value or node of that name. Throws if there is none.
ValueId value_named(const Model& model, std::string_view name);
NodeId node_named(const Model& model, std::string_view name);

}  // namespace tare::testing
