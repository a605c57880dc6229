#include "core/io/read/foreign_formats.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace tare {
namespace {

using namespace std::string_view_literals;

std::string_view foreign_text_format(std::string_view start) {
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  const auto is_text = [](unsigned char c) { return c >= 0x20 || std::isspace(c) != 0; };
  if (!std::ranges::all_of(start, is_text)) return "";

  std::string text(start.substr(std::min(start.find_first_not_of(" \t\r\n"), start.size())));
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (text.starts_with("version https://git-lfs") || text.starts_with("version https://hawser")) {
    return "it is a Git LFS pointer, not the model itself; run \"git lfs pull\" to fetch that";
  }
  for (const std::string_view tag : {"<!doctype", "<html", "<head", "<body", "<?xml", "<!--"}) {
    if (text.starts_with(tag)) {
      return "it is a saved web page (HTML), not a model; download the raw file instead";
    }
  }
  // A model has small numbers among its first bytes, unless it begins with a long doc string.
  const bool may_be_model = start.size() > 64 && start[0] == '\x32';
  return may_be_model ? "" : "it is a text file, not a binary ONNX model";
}

}  // namespace

std::string_view foreign_format(std::string_view start) {
  const auto has = [&](size_t offset, std::string_view magic) {
    return start.size() >= offset && start.substr(offset).starts_with(magic);
  };
  if (start.empty()) return "the file is empty (0 bytes)";
  if (has(0, "PK\x03\x04")) {
    return "it is a zip archive, such as a PyTorch checkpoint; unpack it or export it to ONNX";
  }
  if (has(0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46"))
    return "it is a PyTorch checkpoint; export it to ONNX";
  if (has(0, "GGUF")) return "it is a GGUF model, not an ONNX model";
  if (has(4, "TFL3")) return "it is a TFLite model, not an ONNX model";
  if (has(4, "ORTM"))
    return "it is in ONNX Runtime's .ort format; open the .onnx file it came from";
  if (has(4, "\0\0\0\0{"sv)) return "it is a safetensors file, which holds weights but no graph";
  if (has(0, "\x1f\x8b")) return "it is compressed with gzip; unpack it first";
  if (has(0, "\x89HDF")) return "it is an HDF5 file, such as a Keras model; export it to ONNX";
  if (has(0, "\x93NUMPY")) return "it is a NumPy array, not an ONNX model";
  return foreign_text_format(start);
}

}  // namespace tare
