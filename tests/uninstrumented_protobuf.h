// Comes before every source in a ThreadSanitizer build. Protobuf would otherwise add a member to
// each message, which the messages of the installed libraries lack.
#pragma once

#if __has_include(<absl/base/config.h>)
#include <absl/base/config.h>
#undef ABSL_HAVE_THREAD_SANITIZER
#endif
