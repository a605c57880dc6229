#include "core/io/file_kinds.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "core/base/os/descriptor.h"
#include "core/io/read/wire_reader.h"

namespace tare {
namespace {

struct NamedFormat {
  std::string_view name;
  /// Each is followed by a space.
  std::string_view extensions;
};

// Not .pb and .bin, which ONNX models have too.
constexpr std::array named_formats{
    NamedFormat{"ONNX Runtime's own format", ".ort "},
    NamedFormat{"a model as text",
                ".onnxtxt .onnxtext .onnxjson .textproto .prototxt .pbtxt .txtpb "},
    NamedFormat{"a model's data file", ".data .onnx_data "},
    NamedFormat{"a PyTorch or pickle file", ".pt .pth .pt2 .pte .ckpt .pkl .pickle "},
    NamedFormat{"a safetensors file", ".safetensors "},
    NamedFormat{"a GGUF model", ".gguf .ggml "},
    NamedFormat{"a TFLite model", ".tflite "},
    NamedFormat{"a Keras or HDF5 file", ".keras .h5 .hdf5 "},
    NamedFormat{"a Core ML model", ".mlmodel .mlpackage "},
    NamedFormat{"a TensorRT engine", ".engine .plan .trt "},
    NamedFormat{"another runtime's model", ".caffemodel .dlc .mnn .pdmodel .rknn "},
    NamedFormat{"a NumPy file", ".npy .npz "},
    NamedFormat{"an archive", ".zip .tar .gz .tgz .bz2 .xz .zst .7z "},
    NamedFormat{"text", ".json .txt .csv .md .html .htm .xml .yaml .yml .toml .py .sh "},
    NamedFormat{"a picture or a document", ".png .jpg .jpeg .svg .pdf "},
};

std::string lower_case_extension(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

/// Whether the outermost message has an IR version and a graph, and up to there only fields of the
/// types that a model's have. A TensorProto, for one, has a number where a model has its producer.
bool has_model_fields(WireReader& in) {
  using Field = wire::ModelField;
  // Raw weights can read as an endless run of small fields.
  constexpr int most_fields = 100'000;
  bool has_version = false;
  bool has_graph = false;
  for (int count = 0; count < most_fields; ++count) {
    const uint32_t tag = in.next();
    if (tag == 0) break;
    const uint32_t field = tag >> 3;
    const bool is_number = field == Field::ir_version || field == Field::model_version;
    if (field <= Field::opset &&
        tag != (is_number ? wire::varint_tag(field) : wire::bytes_tag(field)))
      break;
    has_version |= field == Field::ir_version;
    has_graph |= field == Field::graph;
    if (has_version && has_graph) return true;
    in.skip(tag);
  }
  return false;
}

}  // namespace

bool has_onnx_extension(const std::filesystem::path& path) {
  return lower_case_extension(path) == ".onnx";
}

std::string_view format_named_by(const std::filesystem::path& path) {
  if (!path.has_extension()) return "";
  const std::string word = lower_case_extension(path) + ' ';
  const auto* found = std::ranges::find_if(named_formats, [&](const NamedFormat& format) {
    return format.extensions.find(word) != std::string_view::npos;
  });
  return found == named_formats.end() ? "" : found->name;
}

bool holds_model(const std::filesystem::path& path) {
  try {
    const SourceFilePtr file = SourceFile::open(path);
    WireReader in(file_payload({file, 0, file->size()}));
    return has_model_fields(in);
  } catch (const OutOfResources&) {
    throw;  // That says nothing about the file.
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tare
