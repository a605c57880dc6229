#pragma once

#include <cstddef>
#include <functional>

namespace tare {

/// Calls `work` for each index below `count`, on all cores. After a call throws, no more start,
/// and the first exception is rethrown.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

}  // namespace tare
