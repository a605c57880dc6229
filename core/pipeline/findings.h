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

/// What the preset `identical` makes of a model.
struct ExactSaving {
  uint64_t file_bytes = 0;
  /// What `narrow` saves, as its finding has it. The ledger cannot tell that.
  uint64_t wide_bytes = 0;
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
  std::vector<LossyChoice> lossy;
  ExactSaving exact;
};

/// A saving of less than 1%, which is not worth a second file.
bool is_next_to_nothing(uint64_t before, uint64_t after);

/// "652.5 MB, or 270.1 MB with identical outputs: 113.2 MB is a transposed copy, and ..."
std::string headline(const Ledger& ledger, const ExactSaving& exact);
/// The same, and what would help if that is little.
std::string headline(const SizeReport& report);

/// Much quicker than explain_size(), whose report has the same figures.
ExactSaving price_exact_passes(const Ledger& ledger, Progress& progress);
/// Prices every registered pass that is not lossy.
SizeReport explain_size(Ledger ledger, Progress& progress);

}  // namespace tare
