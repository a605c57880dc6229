#include "core/runtime/comparison.h"
#include "core/runtime/messages.h"
#include "tests/fuzz/targets.h"
#include "tests/support/models.h"
#include "tests/support/stored_models.h"

namespace tare::fuzz {
namespace {

using namespace testing;

/// Uses the tensors as verification does, and gives all that they hold.
std::string used(const std::vector<NamedArrays>& runs) {
  Progress progress;
  std::string all;
  for (const NamedArrays& run : runs) {
    for (const auto& [name, tensor] : run) {
      compare_outputs(*run[0].second, *tensor, {.share = 0.01}, progress);
      all += name + describe(*tensor) + tensor->data->read_all();
    }
    all += '\n';
  }
  return all;
}

void run_messages(std::string_view input, Effort /*effort*/) {
  const TempFolder folder;
  write_file(folder / "request.onnx", input);
  write_file(folder / "reply.onnx", input);
  try {
    used(read_request(folder.path()).feeds);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it may still be a good reply
  }

  RunResult reply;
  try {
    reply = read_reply(folder.path());
  } catch (const Error&) {
    return;
  }
  const TempFolder second;
  write_reply(second.path(), reply);
  require(used(read_reply(second.path()).outputs) == used(reply.outputs),
          "a reply changed on its way");
}

std::vector<std::string> message_seeds() {
  const NamedArrays arrays{
      {"x y", make_tensor(ElementType::float32, {2, 3}, memory_payload(counting_floats(6)))},
      {"", make_tensor(ElementType::float32, {300}, memory_payload(counting_floats(300)))},
      {"ids", make_tensor<int64_t>(ElementType::int64, {}, {7})},
      {"words", make_string_tensor({2}, {"a", ""})}};
  Progress progress;
  const TempFolder folder;
  const TempFolder rejecting;
  write_request(folder.path(), {"/model.onnx", {arrays, {}}, true}, progress);
  write_reply(folder.path(), {{{arrays[0], arrays[0]}, arrays}, {0.5, 0.25, 1000}, "ids"});
  write_request(rejecting.path(), {"/model.onnx"}, progress);
  answer_request(rejecting.path(),
                 [](const RunRequest&) -> RunResult { throw LoadRejected("no such operator"); });
  return {read_file(folder / "request.onnx"), read_file(folder / "reply.onnx"),
          read_file(rejecting / "reply.onnx")};
}

}  // namespace

const Target messages_target{"messages", run_messages, message_seeds, true};

}  // namespace tare::fuzz
