// Opening an ONNX model and looking at it.
//
// The three headers of this folder are the library's whole interface. Later releases only add to
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace tare::api {

/// Any failure. The message names the cause, and can be shown as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Ids stay the same in every model that is made from the one that gave them.
enum class NodeId : uint32_t {};
enum class ValueId : uint32_t {};

using Attribute = std::variant<int64_t, float, std::string, std::vector<int64_t>,
                               std::vector<float>, std::vector<std::string>>;

struct Node {
  std::string name;
  /// "" for ONNX's own operators.
  std::string domain;
  std::string op_type;
  /// An omitted optional input or output is empty, and holds its position.
  std::vector<std::optional<ValueId>> inputs;
  std::vector<std::optional<ValueId>> outputs;
  std::map<std::string, Attribute> attributes;
  /// Whether it also has attributes that are not listed: tensors, graphs, or a caller's.
  bool has_other_attributes = false;
};

struct TensorInfo {
  /// As ONNX numbers them: 1 is float32.
  int32_t element_type = 0;
  std::vector<int64_t> dims;
  uint64_t bytes = 0;
};

struct Value {
  std::string name;
  /// Empty for inputs and initializers.
  std::optional<NodeId> producer;
  std::vector<NodeId> readers;
  bool is_output = false;
  /// For a dense weight that is the same on every run.
  std::optional<TensorInfo> constant;
};

/// Immutable and cheap to copy. Its weights stay in their files until they are read or saved.
class Model {
 public:
  static Model open(const std::filesystem::path& path);

  /// Of all graphs and functions, outer ones first, each in running order.
  std::vector<NodeId> nodes() const;
  /// Initializers and the outputs of Constant nodes.
  std::vector<ValueId> weights() const;

  /// False once a pass has removed it.
  bool contains(NodeId id) const;
  Node node(NodeId id) const;
  Value value(ValueId id) const;

  /// Fills `out` with a constant's little-endian bytes from `offset` on.
  void read(ValueId constant, uint64_t offset, std::span<std::byte> out) const;

 private:
  friend struct Bridge;
  struct State;

  explicit Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace tare::api
