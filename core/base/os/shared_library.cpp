#include "core/base/os/shared_library.h"

#include <dlfcn.h>

#include "core/base/error.h"

namespace tare {

void* load_function(const std::filesystem::path& library, const char* name) {
  void* handle = ::dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = handle != nullptr ? ::dlsym(handle, name) : nullptr;
  if (function == nullptr) fail("{}", ::dlerror());
  return function;
}

}  // namespace tare
