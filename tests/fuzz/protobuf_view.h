// What protobuf and libonnx make of an input, as a second opinion.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tare::fuzz {

/// The model encoded anew, without what saving may change: the order of nodes, where tensors are
/// stored, and whether a default is spelled out. Empty if protobuf cannot parse it.
std::optional<std::string> canonical_form(std::string_view bytes);

/// What ONNX's checker objects to, or "".
std::string objection_to(std::string_view bytes);

/// For each version of each operator, a model of one node with all its inputs and attributes.
std::vector<std::string> operator_models();

}  // namespace tare::fuzz
