// A result's error and speed in a word or two, and what it spared, for tables and summaries.
#pragma once

#include "core/pipeline/verify.h"

namespace tare {

/// "identical", "rounding" or "0.012". "" unless the result has passed.
std::string error_label(const Verification& verification);
/// "1.8x faster", "same speed" or "1.3x slower". "" unless both models were timed.
std::string speed_label(const Verification& verification);

/// A sentence or two on the weights that the lossy passes left as they were, or "" if none ran.
/// `outcome` is that of the history's last passes, and adds their reason and each weight's bits.
std::string spared_text(const History& history, const Outcome* outcome = nullptr);

}  // namespace tare
