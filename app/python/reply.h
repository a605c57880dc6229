// What a command hands back to Python. It holds no model, so the files are closed by then.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare::python {

enum class Fault : uint8_t { none, refused, cancelled, no_memory, needs_consent, different };

struct Reply {
  std::string text;
  std::string json;
  std::vector<std::string> warnings;
  Fault fault = Fault::none;
  std::string failure;
  /// See Error::number().
  int failure_number = 0;
};

/// One command on its way to a Reply.
struct Call {
  Progress& progress;
  Reply reply;

  /// Reads a model, and passes its warnings on.
  Snapshot open(const std::filesystem::path& path);
  /// A folder stands for its models.
  std::vector<Snapshot> open_all(const std::vector<std::filesystem::path>& paths);
};

/// Faults come back in the reply. Their messages quote models, and need not be the UTF-8 that a
/// Python exception takes.
Reply answer(Progress& progress, const std::function<void(Call&)>& command);

}  // namespace tare::python
