// The options of passes, checked against what each pass declares.
#pragma once

#include <string>
#include <vector>

#include "core/rewrite/pass.h"

namespace tare {

/// "opset.version".
std::string option_key(const Pass& pass, std::string_view option);

/// The option that lists the weights and nodes which this pass alone keeps, or null.
const PassOption* keep_list_option(const Pass& pass);

/// Parses assignments such as "opset.version=21" for the passes that will run. Throws a UsageError
/// that names what is wrong.
OptionValues parse_options(const std::vector<std::string>& assignments,
                           const std::vector<const Pass*>& passes);

/// The option whose present choice switches this one off, or null; see PassOption::only_with.
const PassOption* overruling_option(const Pass& pass, const PassOption& option,
                                    const OptionValues& chosen);

/// Throws a UsageError if one of `given` would have no effect among `chosen`.
void require_in_effect(const OptionValues& given, const OptionValues& chosen,
                       const std::vector<const Pass*>& passes);

/// All options of one pass: as chosen, or at their defaults.
ParsedOptions options_for(const Pass& pass, const OptionValues& chosen);

}  // namespace tare
