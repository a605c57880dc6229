// What could be saved, each remedy priced by running its pass and planning the result.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/analysis/cost/cost.h"
#include "core/analysis/size/ledger.h"
#include "core/pipeline/lossy_choices.h"
#include "core/pipeline/optimize.h"

namespace tare {

struct Finding {
  /// "duplicate-weights".
  std::string kind;
  std::string title;
  /// One sentence on what it is and why exporters do it.
  std::string explanation;
  /// A sentence on something else that the user should know, or "".
  std::string warning;
  uint64_t saving_bytes = 0;
  Fidelity fidelity = Fidelity::exact;
  bool file_size_only = false;
  /// Its fix loses names or layers, which people rely on, so it is never part of "all fixes".
  bool drops_names = false;
  /// Its fix takes inputs away, which only the user can allow, so the same holds.
  bool changes_inputs = false;
  /// The passes that realize the saving: those that it was priced on top of, then its own. None
  /// if merely saving the model does it.
  std::vector<const Pass*> passes;
};

struct SizeReport {
  Ledger ledger;
  /// Largest saving first. Unused, duplicate and transposed weights and debug metadata are priced
  /// in that order, each on top of those before, and all others on top of those four; so savings
  /// do not add up.
  std::vector<Finding> findings;
  /// The passes of all findings that keep the names, and the ledger of the model after one run of
  /// them.
  std::vector<const Pass*> all_passes;
  Ledger after;
  /// On top of those.
  std::vector<LossyChoice> lossy;
};

/// The ledger's headline, and what only pricing shows.
std::string headline(const SizeReport& report);

/// Prices every registered pass that is not lossy.
SizeReport explain_size(Ledger ledger, Progress& progress);

}  // namespace tare
