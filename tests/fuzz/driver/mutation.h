// Changes a protobuf message field by field and mends the lengths around the change, which a
// mutation of plain bytes almost never does.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace tare::fuzz {

using ByteMutation = std::function<void(std::string&)>;

/// `donor` is another message, from which fields may be taken.
std::string mutate_message(std::string_view message, std::string_view donor, uint32_t seed,
                           const ByteMutation& mutate_bytes);

}  // namespace tare::fuzz
