// The runtime that the result must load in: which operators and types it runs, and its quirks.
// Passes and hand edits ask here instead of naming a runtime.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/editor.h"
#include "core/ir/keep_list.h"

namespace tare {

struct TargetTable;

struct Target {
  /// A built-in name, or the absolute path of the user's file.
  std::string name;
  /// Whether passes may add ONNX Runtime's own operators.
  bool has_runtime_operators = true;
  /// Whether its table limits what passes add, and brings cures into a recipe. Not for
  /// `onnxruntime` and `standard`, which every pass is written for.
  bool steers_passes = false;
  /// Null for those two, whose tables are read only if someone asks.
  std::shared_ptr<const TargetTable> own_table;

  /// What it takes; see target_table.h.
  const TargetTable& table() const;
  /// Whether a pass may add this standard operator for data of this type.
  bool runs(std::string_view op_type, ElementType type) const;

  // ONNX Runtime loads a BeamSearch only if all its subgraphs read the same outer values, and
  // declare the type of each:
  //
  //   BeamSearch { encoder reads: table, norm }
  //              { decoder reads: table }        <- does not load

  /// Whether that rule applies when a node of the graph `reader` reads this value. Removing or
  /// redirecting such a read may break it.
  bool counts_capture(const Model& model, ValueId value, GraphId reader) const;
  /// Suppose that exactly these graphs read a value of the graph `home`. Returns the outermost node
  /// that would then break the rule, or an empty id.
  NodeId uneven_capture(const Model& model, GraphId home, std::span<const GraphId> readers) const;
  /// Whether the present readers of a value break it.
  bool is_captured_unevenly(const Model& model, ValueId value) const;
  bool has_uneven_captures(const Model& model) const;

  /// What must stay exactly as it is, because the runtime does not read it as the standard says.
  /// Leaves out what neither an output nor anything in `requested` needs.
  KeepList fragile_parts(const Model& model, const Kept& requested, Progress& progress) const;

  /// Editor::finish(), after adding the declarations that the runtime needs to load the result.
  Edit finish(Editor editor) const;
};

/// ONNX Runtime's CPU provider.
const Target& default_target();
/// The built-in ones, with the default first.
std::vector<std::string_view> target_names();
/// A built-in name, or the path of a data file. The result lives as long as the program. Throws a
/// UsageError for an unknown name, and an Error for a bad file.
const Target& find_target(std::string_view name);

inline constexpr const char* uneven_capture_reason =
    "a search operator's subgraphs must all read the same outer values";

}  // namespace tare
