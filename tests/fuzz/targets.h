// What the fuzzer runs, and the tests replay. A target may refuse its input with an Error, which
// it catches itself. Any exception that leaves it, and any crash, is a fault.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tare::fuzz {

enum class Effort : uint8_t {
  one_job,   ///< The input's length chooses among the things to do with it.
  all_jobs,  ///< For replaying, so that an input keeps its worth when jobs are added.
};

struct Target {
  std::string_view name;
  void (*run)(std::string_view input, Effort effort);
  std::vector<std::string> (*seeds)();
  /// Whether inputs are protobuf messages, which mutate_message() can change field by field.
  bool takes_messages = false;
};

/// The reader, compared with protobuf's own parser, and then the passes, reports and writer.
extern const Target model_target;
/// .npy, .npz and files of one TensorProto.
extern const Target arrays_target;
/// BMP files, and resizing them.
extern const Target images_target;
/// The requests and replies between Tare and its worker.
extern const Target messages_target;
/// What --shape takes.
extern const Target shapes_target;
/// The data files that say what a runtime takes.
extern const Target tables_target;

inline std::vector<const Target*> all_targets() {
  return {&model_target,    &arrays_target, &images_target,
          &messages_target, &shapes_target, &tables_target};
}

/// Holds a folder for each target, with the inputs that once showed a fault.
std::filesystem::path regressions_folder();

inline void require(bool holds, std::string_view fault) {
  if (!holds) throw std::logic_error(std::string(fault));
}

}  // namespace tare::fuzz
