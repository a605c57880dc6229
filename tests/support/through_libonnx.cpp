#include <algorithm>
#include <cmath>
#include <sstream>

#include <google/protobuf/text_format.h>
#include <onnx/checker.h>
#include <onnx/defs/parser.h>

#include "core/io/write/writer.h"
#include "tests/support/models.h"

namespace tare::testing {
namespace {

void expand_seed(onnx::TensorProto& tensor) {
  int64_t count = 1;
  for (const int64_t dim : tensor.dims()) count *= dim;
  if (tensor.float_data_size() != 1 || count <= 1) return;
  const auto seed = static_cast<int64_t>(tensor.float_data(0));
  std::vector<float> values(count);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t place = seed < 0 ? i % tensor.dims(1) * tensor.dims(0) + i / tensor.dims(1) : i;
    uint64_t bits = (static_cast<uint64_t>(std::abs(seed)) << 32 | place) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
    values[i] = static_cast<float>(bits >> 40) / (1 << 24) - 0.5F;
  }
  tensor.clear_float_data();
  tensor.set_raw_data(values.data(), values.size() * sizeof(float));
}

void expand_seeds(google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes);

void expand_seeds(onnx::GraphProto& graph) {
  for (onnx::TensorProto& tensor : *graph.mutable_initializer()) expand_seed(tensor);
  expand_seeds(*graph.mutable_node());
}

void expand_seeds(google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes) {
  for (onnx::NodeProto& node : nodes) {
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_t()) expand_seed(*attribute.mutable_t());
      if (attribute.has_g()) expand_seeds(*attribute.mutable_g());
    }
  }
}

}  // namespace

std::string encode_text(std::string_view text) {
  const bool has_header = text[text.find_first_not_of(" \n")] == '<';
  const std::string whole =
      (has_header ? "" : R"(<ir_version: 10, opset_import: ["": 21]>)") + std::string(text);
  onnx::ModelProto model;
  const auto status = onnx::OnnxParser::Parse(model, whole.c_str());
  if (!status.IsOK()) throw std::runtime_error(status.ErrorMessage());
  expand_seeds(*model.mutable_graph());
  for (onnx::FunctionProto& function : *model.mutable_functions())
    expand_seeds(*function.mutable_node());
  return model.SerializeAsString();
}

std::string encode_proto_text(std::string_view text) {
  onnx::ModelProto model;
  if (!google::protobuf::TextFormat::ParseFromString(text, &model))
    throw std::runtime_error("bad protobuf text");
  return model.SerializeAsString();
}

std::string dump(std::string_view bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) throw std::runtime_error("protobuf cannot parse the model");
  std::string text;
  if (!google::protobuf::TextFormat::PrintToString(model, &text))
    throw std::runtime_error("cannot print");
  return text;
}

std::string checker_complaint(const std::filesystem::path& path) {
  try {
    onnx::checker::check_model(path.string());
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

std::string checker_complaint(const Snapshot& model) {
  const TempFolder folder;
  Progress progress;
  save(plan_write(model, folder / "model.onnx"), progress);
  return checker_complaint(folder / "model.onnx");
}

}  // namespace tare::testing
