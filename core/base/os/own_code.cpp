#include "core/base/os/own_code.h"

#include <dlfcn.h>
#include <link.h>

namespace tare {

std::filesystem::path own_code_folder() {
  static const char anchor = 0;
  Dl_info symbol{};
  link_map* module = nullptr;
  ::dladdr1(&anchor, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  // The program itself has no name there.
  const bool is_library = module != nullptr && module->l_name[0] != '\0';
  std::error_code ignored;
  return std::filesystem::canonical(is_library ? module->l_name : "/proc/self/exe", ignored)
      .parent_path();
}

}  // namespace tare
