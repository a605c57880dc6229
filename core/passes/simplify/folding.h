// Has the worker compute the nodes that read only constants, and stores their results.
#pragma once

#include "core/rewrite/pass.h"

namespace tare {

/// `spare_bytes` is how much larger the file may become. With none, all is folded that pays for
/// itself. With some, only what is worth spending them on.
void fold_constants(const PassContext& context, int64_t spare_bytes);

}  // namespace tare
