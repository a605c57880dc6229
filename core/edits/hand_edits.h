// Changes that a person makes. Each returns a new snapshot, or throws an Error that says why it
// would break the model. Those that take a Progress check the result by type inference.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/editor.h"

namespace tare {

Edit rename_node(const Snapshot& model, NodeId node, const std::string& name);
/// Also for inputs, outputs and weights.
Edit rename_value(const Snapshot& model, ValueId value, const std::string& name);

/// `text` is a size, a name, or empty for an unnamed free dimension. Giving a named dimension a
/// size or another name does so for every input that shares it.
Edit set_input_dimension(const Snapshot& model, ValueId input, size_t axis, std::string_view text,
                         Progress& progress);
Edit add_output(const Snapshot& model, ValueId value, Progress& progress);
/// What only this output needed stays, for `prune` to remove.
Edit remove_output(const Snapshot& model, ValueId output);

/// Readers of the node's output read its first input that is not a weight instead.
Edit bypass_node(const Snapshot& model, NodeId node, Progress& progress);

/// The whole value as set_attribute() takes it; nothing for tensors, graphs and references.
std::optional<std::string> editable_text(const Attribute& attribute);
/// Also adds an attribute that the node's schema has and the node leaves at its default.
Edit set_attribute(const Snapshot& model, NodeId node, const std::string& name,
                   std::string_view text, Progress& progress);

/// The array must have the weight's type and shape. A large one is read from its file on saving.
Edit replace_weight(const Snapshot& model, ValueId weight, const std::filesystem::path& npy);

struct ModelMetadata {
  std::string producer_name;
  std::string producer_version;
  std::string doc;
  std::vector<std::pair<std::string, std::string>> properties;

  bool operator==(const ModelMetadata&) const = default;
};

ModelMetadata model_metadata(const Model& model);
Edit set_model_metadata(const Snapshot& model, const ModelMetadata& metadata);

}  // namespace tare
