// libFuzzer's entry points. Beside libFuzzer's own flags, `--target=NAME` chooses the target, and
// `--seeds=FOLDER` first writes its seeds there.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>

#include <fmt/format.h>

#include "tests/fuzz/driver/mutation.h"
#include "tests/fuzz/targets.h"
#include "tests/support/models.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

using namespace tare::fuzz;

const Target* chosen_target = nullptr;

std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

void mutate_plain_bytes(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 32);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
}

size_t mutate_into(std::span<uint8_t> out, std::string_view input, std::string_view donor,
                   uint32_t seed) {
  std::string bytes(input);
  if (chosen_target->takes_messages) {
    bytes = mutate_message(input, donor, seed, mutate_plain_bytes);
  } else {
    mutate_plain_bytes(bytes);
  }
  bytes.resize(std::min(bytes.size(), out.size()));
  std::ranges::copy(bytes, out.begin());
  return bytes.size();
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it so
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::span arguments(*argv, *argc);
  for (const Target* target : all_targets()) {
    if (std::ranges::count(arguments, fmt::format("--target={}", target->name)) > 0)
      chosen_target = target;
  }
  if (chosen_target == nullptr) {
    fmt::print(stderr, "give a target, such as --target=model\n");
    std::exit(2);
  }
  constexpr std::string_view seeds_flag = "--seeds=";
  for (const std::string_view argument : arguments) {
    if (!argument.starts_with(seeds_flag)) continue;
    const std::filesystem::path folder = argument.substr(seeds_flag.size());
    std::filesystem::create_directories(folder);
    size_t count = 0;
    for (const std::string& seed : chosen_target->seeds())
      tare::testing::write_file(folder / std::to_string(++count), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen_target->run(as_text(data, size), Effort::one_job);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  return mutate_into({data, max_size}, as_text(data, size), as_text(data, size), seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor,
                                            size_t donor_size, uint8_t* out, size_t max_size,
                                            unsigned seed) {
  return mutate_into({out, max_size}, as_text(data, size), as_text(donor, donor_size), seed);
}
