// What a pass is: a description, and a function that reads analyses and calls the Editor.
#pragma once

#include <string_view>

#include "core/base/progress.h"
#include "core/ir/editor.h"
#include "core/ir/keep_list.h"

namespace tare {

enum class Fidelity : uint8_t {
  exact,     ///< The same outputs, bit for bit.
  rounding,  ///< The same mathematics in another order.
  lossy,
};

std::string_view fidelity_name(Fidelity fidelity);

struct PassContext {
  Editor& editor;
  /// The editor's model, which follows its edits.
  const Model& model;
  const KeepList& keep;
  Progress& progress;

  /// Whether the user asked to keep this node or value; if so, records the skip.
  template <typename Subject>
  bool kept(Subject subject) const {
    if (!keep.keeps(model, subject)) return false;
    editor.skip(subject, "kept on request");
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
};

}  // namespace tare
