// Passes of your own, which run among Tare's.
#pragma once

#include <functional>

#include <tare/model.h>

namespace tare::api {

/// What a pass promises, and thus what verification asks of it.
enum class Fidelity : uint8_t {
  exact,     ///< The same outputs, bit for bit.
  rounding,  ///< The same mathematics in another order.
  lossy,
};

struct Tensor {
  int32_t element_type = 0;
  std::vector<int64_t> dims;
  /// Little-endian, as in ONNX's raw_data.
  std::vector<std::byte> bytes;
};

/// An operator of ONNX's own. Each input is a value that exists, or a new constant.
struct NewNode {
  std::string op_type;
  std::vector<std::variant<ValueId, Tensor>> inputs;
  std::map<std::string, Attribute> attributes;
};

/// Changes a model while a pass runs, and removes what a change leaves unused. An edit returns
/// false, and records why, if it would touch a kept name, lose a value that is still needed, or
/// make the file larger. Each reason is a clause for the report.
class Editor {
 public:
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;

  /// The model as it is now. It follows the edits, and must not outlive the pass's run.
  Model model() const;

  /// Removes a node whose first output equals `value`, which is one of its inputs.
  bool bypass(NodeId node, ValueId value, const std::string& reason);
  /// Puts one node in the place of several of one graph. The first of them gives its output, and
  /// the others feed that one.
  bool replace(const std::vector<NodeId>& nodes, const NewNode& replacement,
               const std::string& reason);
  /// Gives a constant other values of the same type and shape.
  bool set_constant(ValueId constant, std::span<const std::byte> bytes, const std::string& reason);
  /// Reports a node as left alone.
  void skip(NodeId node, const std::string& reason);

 private:
  friend struct Bridge;
  struct State;

  explicit Editor(State& state) : state_(state) {}

  State& state_;
};

struct Pass {
  std::string name;
  Fidelity fidelity = Fidelity::exact;
  /// A lossy pass runs once. Any other runs again until no pass changes anything, so it must change
  /// nothing when there is nothing to gain.
  std::function<void(Editor&)> run;
};

}  // namespace tare::api
