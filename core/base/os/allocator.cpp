#include "core/base/os/allocator.h"

#include <climits>
#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace tare {

#ifdef __GLIBC__
namespace {

bool is_unlimited(int resource) {
  rlimit limit{};
  return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/// Walking a graph misses the address cache at every step, unless the heap has large pages. This
/// grows the heap in advance, since only a range that exists can ask for them.
void start_heap_on_large_pages() {
  // Enough for a graph of a million nodes. Only the addresses that are used take memory.
  constexpr size_t most_bytes = size_t{2000} << 20;
  constexpr size_t least_bytes = size_t{100} << 20;
  constexpr int usual_mapping_count = 65536;
  constexpr uintptr_t page_bytes = 4096;
  ::mallopt(M_MMAP_THRESHOLD, 31 << 20);
  ::mallopt(M_TRIM_THRESHOLD, INT_MAX);
  ::mallopt(M_MMAP_MAX, 0);
  for (size_t bytes = most_bytes; bytes >= least_bytes; bytes /= 4) {
    auto* block = static_cast<char*>(std::malloc(bytes));
    if (block == nullptr) continue;
    ::madvise(block - reinterpret_cast<uintptr_t>(block) % page_bytes, bytes, MADV_HUGEPAGE);
    std::free(block);
    break;
  }
  ::mallopt(M_MMAP_MAX, usual_mapping_count);
}

}  // namespace

void tune_allocator() {
  // Passes free small blocks by the thousand, which the fast bins would go over a second time once
  // they have left the cache.
  ::mallopt(M_MXFAST, 0);
  if (is_unlimited(RLIMIT_AS) && is_unlimited(RLIMIT_DATA)) start_heap_on_large_pages();
}
#else
void tune_allocator() {}
#endif

}  // namespace tare
