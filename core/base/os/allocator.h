#pragma once

namespace tare {

/// Suits the C library's allocator to large graphs. For a program to call as it starts.
void tune_allocator();

}  // namespace tare
