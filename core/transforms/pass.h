// What a pass is: a description, and a function that reads analyses and calls the Editor.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "core/base/progress.h"
#include "core/ir/editor.h"
#include "core/ir/keep_list.h"
#include "core/transforms/shadowing.h"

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
  precision,  ///< Once, since rounding twice would lose twice.
  finish,     ///< As `graph`. These passes drop the names that options refer to.
};

class Backend;
struct Facts;
struct Pass;

struct PassOption {
  enum class Kind : uint8_t { integer, real, choice, text };

  std::string_view name;
  std::string_view summary;
  Kind kind = Kind::text;
  std::string_view default_value;
  /// For a choice, the values separated by commas.
  std::string_view choices;
  /// For a number, its range.
  double least = 0;
  double most = 0;
};

/// Values by "pass.option".
using OptionValues = std::map<std::string, std::string, std::less<>>;

struct PassContext {
  Editor& editor;
  /// The editor's model, which follows its edits.
  const Model& model;
  /// What the user asked to keep.
  const KeepList& requested;
  Progress& progress;
  /// Every option of this pass by its own name, checked, with defaults filled in.
  OptionValues options;
  /// Runs operators. Null if there is no runtime.
  Backend* backend = nullptr;
  /// What can be proved of each value of the model as the pass found it. Computed on first use.
  std::function<const Facts&()> facts;
  /// Only the result's size is wanted, so large tensors of known shape need not be computed.
  bool pricing_only = false;
  /// The result is shown before it is saved, so weights may be read to say what will change.
  bool previewing = false;
  const Pass* pass = nullptr;
  /// The model that the run began with, and what each pass so far has made of it.
  std::span<const Snapshot> history;

  /// These two follow from the above. `keep` is all that the pass must leave as it is.
  KeepList shadowing = find_shadowing(model, requested, progress);
  KeepList keep = united(requested, shadowing);

  /// Why a node or value is kept, given what to say if the user asked for it.
  template <typename Subject>
  const char* keep_reason(Subject subject, const char* on_request = "kept on request") const {
    return shadowing.keeps(model, subject) ? shadowing_reason : on_request;
  }

  /// Whether this node or value is kept; if so, records the skip.
  template <typename Subject>
  bool kept(Subject subject) const {
    if (!keep.keeps(model, subject)) return false;
    editor.skip(subject, keep_reason(subject));
    return true;
  }
};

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
  Stage stage = Stage::graph;
  /// For a lossy pass: outputs less similar than this to the original's fail verification.
  double least_cosine = 0.8;
};

}  // namespace tare
