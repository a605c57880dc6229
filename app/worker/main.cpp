// Answers one request from Tare with ONNX Runtime; see core/runtime/messages.h.

#include <cstdio>

#include "app/worker/session.h"
#include "core/base/child_process.h"
#include "core/runtime/messages.h"

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] == '-') {
    std::fputs("tare-worker runs models for tare and tare-gui, which start it themselves.\n",
               stderr);
    return 2;
  }
  tare::exit_with_parent();
  try {
    try {
      tare::write_reply(argv[1], tare::run_with_onnx_runtime(tare::read_request(argv[1])));
    } catch (const tare::ModelRejected& rejection) {
      tare::write_rejection(argv[1], rejection.what());
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}
