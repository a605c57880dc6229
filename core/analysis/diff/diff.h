// What differs between two models.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

struct Difference {
  /// `renamed` is a node or weight that is the same under another name or in another graph.
  enum class Kind : uint8_t { added, removed, changed, renamed };
  enum class Subject : uint8_t { node, weight, input, output, setting };

  /// Where it is in one of the models; empty if it is not there.
  struct Place {
    NodeId node;
    ValueId value;
  };

  Kind kind = Kind::changed;
  Subject subject = Subject::node;
  std::string name;
  /// An operator, a type, or what changed.
  std::string detail;
  Place left;
  Place right;
  /// The change in weight bytes.
  int64_t bytes = 0;
};

std::string_view difference_kind_name(Difference::Kind kind);
std::string_view difference_subject_name(Difference::Subject subject);

/// What a layer holds, with the layers within. Layers are paired by path.
struct LayerDifference {
  std::string path;
  uint64_t left_bytes = 0;
  uint64_t right_bytes = 0;
  size_t left_nodes = 0;
  size_t right_nodes = 0;
};

/// For each id of one model, its counterpart in the other or an empty id.
struct Counterparts {
  std::vector<NodeId> nodes;
  std::vector<ValueId> values;
};

struct ModelDiff {
  /// Empty if the models are the same but for how they are stored.
  std::vector<Difference> differences;
  /// Those that differ, by the size of the change.
  std::vector<LayerDifference> layers;
  Counterparts left_to_right;
  Counterparts right_to_left;
};

/// Weights are paired by content before name, so one that was only renamed or moved is known
/// again; nodes by name, then by what they compute.
ModelDiff diff_models(const Model& left, const Model& right, Progress& progress);

}  // namespace tare
