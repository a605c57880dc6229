// The elements of a typed field such as int32_data, decoded as they are read.
#pragma once

#include "core/base/progress.h"
#include "core/tensor/payload.h"

namespace tare {

/// Each varint in `encoded` gives its low `width` bytes, or 0 or 1 if `boolean`. Scans once to
/// count them. Null if `encoded` is not a run of varints.
PayloadPtr varint_payload(const PayloadPtr& encoded, size_t width, bool boolean,
                          Progress& progress);

}  // namespace tare
