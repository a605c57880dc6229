// Writes the sample model that `./dev run` opens.

#include <cstdio>

#include "app/sample/sample_model.h"
#include "core/io/write/writer.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: tare-sample OUT.onnx\n", stderr);
    return 2;
  }
  try {
    tare::Progress progress;
    tare::save(tare::plan_write(tare::sample_model(), argv[1]), progress);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tare-sample: %s\n", error.what());
    return 1;
  }
  return 0;
}
