#include "core/base/allocator.h"

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tare {

void tune_allocator() {
#ifdef __GLIBC__
  // Passes free small blocks by the thousand, which glibc's fast bins would go over a second time
  // once they have left the cache.
  ::mallopt(M_MXFAST, 0);
#endif
}

}  // namespace tare
