// Answers Tare's requests with ONNX Runtime; see core/runtime/messages.h.

#include <cstdio>
#include <system_error>

#include "app/worker/sessions.h"
#include "core/base/os/child_process.h"
#include "core/base/os/descriptor.h"
#include "core/base/os/environment.h"
#include "core/base/os/own_code.h"
#include "core/base/os/signals.h"
#include "core/runtime/messages.h"
#include "core/runtime/worker_backend.h"

namespace {

bool is_shortage(const std::exception& error) {
  // This is how a thread fails to start when there is no memory for its stack.
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  if (system != nullptr) return system->code() == std::errc::resource_unavailable_try_again;
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         dynamic_cast<const tare::OutOfResources*>(&error) != nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    std::fputs("tare-worker runs models for tare and tare-gui, which start it themselves.\n",
               stderr);
    return 2;
  }
  tare::survive_file_size_limit();
  tare::exit_on_crash_without_memory(tare::worker_exhausted_status);
  try {
    // An opset that is newer than Tare's own runtime changes only a few operators, and for both
    // models alike. The user's runtime is asked as it is.
    if (argc == 2) tare::set_environment_default("ALLOW_RELEASED_ONNX_OPSET_ONLY", "0");
    const std::filesystem::path folder = argv[1];
    tare::Sessions sessions(
        folder, argc == 3 ? argv[2] : tare::own_code_folder() / "../lib/tare/libonnxruntime.so");
    tare::serve_parent([&] {
      tare::answer_request(folder, [&](const auto& request) { return sessions.answer(request); });
    });
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return is_shortage(error) ? tare::worker_exhausted_status : 1;
  }
}
