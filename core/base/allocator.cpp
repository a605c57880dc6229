#include "core/base/allocator.h"

#include <array>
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
  constexpr int block_bytes = 31 << 20;
  constexpr uintptr_t page_bytes = 4096;
  std::array<char*, 4> blocks{};
  ::mallopt(M_MMAP_THRESHOLD, block_bytes + page_bytes);
  ::mallopt(M_TRIM_THRESHOLD, block_bytes * (blocks.size() + 1));
  for (char*& block : blocks) {
    block = static_cast<char*>(std::malloc(block_bytes));
    if (block == nullptr) break;
    ::madvise(block - reinterpret_cast<uintptr_t>(block) % page_bytes, block_bytes, MADV_HUGEPAGE);
  }
  for (char* block : blocks) std::free(block);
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
