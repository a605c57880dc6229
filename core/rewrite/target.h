// The runtime that the result must load in: which operators and types it runs, and its quirks.
// Passes and hand edits ask here instead of naming a runtime.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/editor.h"
#include "core/ir/keep_list.h"

namespace tare {

struct Target {
  std::string_view name;
  /// Some operators that passes introduce run for fewer types than the standard allows. This lists
  /// the types that do run.
  std::map<std::string_view, std::vector<ElementType>> kernel_types;

  /// Whether passes may add ONNX Runtime's own operators.
  bool has_runtime_operators = true;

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
/// "onnxruntime", or "standard" for the same with only ONNX's own operators. Throws a UsageError.
const Target& find_target(std::string_view name);

inline constexpr const char* uneven_capture_reason =
    "a search operator's subgraphs must all read the same outer values";

}  // namespace tare
