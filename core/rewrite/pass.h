// What a pass is: a description, and a function that reads analyses and makes Rewrites.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/progress.h"
#include "core/ir/editor.h"
#include "core/ir/keep_list.h"
#include "core/rewrite/option.h"
#include "core/rewrite/shadowing.h"
#include "core/rewrite/target.h"

namespace tare {

enum class Fidelity : uint8_t {
  exact,     ///< The same outputs, bit for bit.
  rounding,  ///< The same mathematics in another order.
  lossy,
};

std::string_view fidelity_name(Fidelity fidelity);

/// When a pass runs. Each stage ends before the next begins.
enum class Stage : uint8_t {
  graph,      ///< Again and again, until no pass of the stage changes anything.
  precision,  ///< Once, since rounding twice would lose twice. Passes that tidy follow.
  finish,     ///< As `graph`. These passes drop the names that options refer to.
  notes,      ///< Once, at the very end. These passes describe the result, and change no node.
};

/// What a lossy pass does to a weight's values, which decides the figures that describe its loss.
enum class LossKind : uint8_t { rounds_all, clips_extremes, zeroes_smallest };

class Backend;
struct Facts;
struct Pass;
struct PrecisionPlan;
struct PrecisionSurvey;

struct PassContext {
  const Pass& pass;
  Editor& editor;
  /// The editor's model, which follows its edits.
  const Model& model;
  /// The model that the run began with.
  const Model& source;
  const Target& target;
  Progress& progress;
  ParsedOptions options;
  /// What the user asked to keep, and what the Target needs kept.
  Kept requested;
  Kept fragile;
  /// Runs operators. Null if there is no runtime.
  Backend* backend = nullptr;
  /// What can be proved of each value of the model as the pass found it. Computed on first use.
  std::function<const Facts&()> facts;
  /// Only the result's size is wanted, so large tensors of known shape need not be computed.
  bool pricing_only = false;
  /// The result is shown before it is saved, so weights may be read to say what will change.
  bool previewing = false;
  /// For a pass that takes a precision plan: the plan, or else where to list what the plan could
  /// hold, in place of changing anything. See passes/precision/quantizing.h.
  const PrecisionPlan* precisions = nullptr;
  PrecisionSurvey* survey = nullptr;
  /// What the pass may spend of other passes' savings: at most 1% of the original, over all its
  /// runs, and never so much that the result is larger.
  int64_t spare_bytes = 0;

  // Each of the following takes a node or a value.

  bool keeps(auto subject) const { return requested.has(subject) || fragile.has(subject); }
  /// Why it is kept, given what to say if the user asked for it.
  const char* keep_reason(auto subject, const char* on_request = "kept on request") const {
    return fragile.has(subject) ? shadowing_reason : on_request;
  }
  /// As keeps(), and records the skip.
  bool kept(auto subject) const {
    if (keeps(subject)) editor.skip(subject, keep_reason(subject));
    return keeps(subject);
  }

  /// Why it may not be removed or changed, or null: it is kept, or is known by name from outside.
  const char* why_fixed(ValueId value) const;
  const char* why_fixed(NodeId node) const;
  /// Whether there is no such reason. Records the skip if there is.
  bool may_touch(auto subject) const {
    const char* reason = why_fixed(subject);
    if (reason != nullptr) editor.skip(subject, reason);
    return reason == nullptr;
  }
};

inline constexpr const char* pinned_reason = "an annotation or a training graph refers to it";

struct Pass {
  std::string_view name;
  /// One line, starting with a verb.
  std::string_view summary;
  Fidelity fidelity = Fidelity::exact;
  /// Must change nothing when there is nothing to gain, since passes run until none does.
  void (*run)(const PassContext&) = nullptr;
  /// A runtime may rebuild what the pass removes, so it need not save any memory.
  bool file_size_only = false;

  /// How the size report speaks of what the pass would save. Without one, the report uses the
  /// pass's name and summary.
  struct Finding {
    std::string_view kind;
    std::string_view title;
    /// One sentence on what it is and why exporters do it.
    std::string_view explanation;
  } finding;
  std::span<const PassOption> options;
  /// Otherwise, a run that would leave the file larger than it was at first is discarded.
  bool may_grow = false;
  /// It only writes nodes in another form, so it may work inside a quantized graph.
  bool keeps_structure = false;
  /// It merges or prunes, and so runs again after the precision stage.
  bool tidies = false;
  Stage stage = Stage::graph;
  /// For a lossy pass: a larger error than this fails verification; see measure/error_meter.h.
  double max_error = 0.5;
  LossKind loss_kind = LossKind::rounds_all;
  bool takes_precision_plan = false;
};

}  // namespace tare
