// How the window speaks of passes. Whatever is lossy says so in words, wherever it is named.
#pragma once

#include <QStringList>

#include "core/pipeline/optimize.h"
#include "core/pipeline/options.h"
#include "core/pipeline/registry.h"

namespace tare::ui {

bool has_lossy_pass(const std::vector<const Pass*>& passes);

/// "dedup", "int8 (lossy)".
QString pass_label(const Pass& pass);
QString preset_label(const Preset& preset);

/// A fixed text of the registry, such as a summary or a promise, in the user's language.
QString registry_text(std::string_view text);

/// As chosen, or else its default. Empty for an option that the pass lacks.
std::string option_value(const Recipe& recipe, const Pass& pass, std::string_view option);

/// What the passes want the user to read, each as "int8 (lossy): Sentence."
QStringList pass_notes(const Outcome& outcome);

}  // namespace tare::ui
