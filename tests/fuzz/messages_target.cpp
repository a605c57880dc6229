#include "core/measure/comparison.h"
#include "core/runtime/messages.h"
#include "tests/fuzz/targets.h"
#include "tests/support/models.h"
#include "tests/support/stored_models.h"

namespace tare::fuzz {
namespace {

using namespace testing;

/// Uses the tensors as verification does, and gives all that they hold.
std::string used(const NamedArrays& arrays) {
  Progress progress;
  std::string all;
  for (const auto& [name, tensor] : arrays) {
    compare_outputs(*arrays[0].second, *tensor, {.share = 0.01}, progress);
    all += name + describe(*tensor) + tensor->data->read_all();
  }
  return all;
}

std::string used(const RunResult& result) {
  std::string all = used(result.outputs);
  for (const TapResult& tap : result.taps) {
    all += std::to_string(tap.hits);
    for (const TensorPtr& value : tap.values) all += used(NamedArrays{{"", value}});
  }
  return all;
}

void run_messages(std::string_view input, Effort /*effort*/) {
  const TempFolder folder;
  write_file(folder / "request.onnx", input);
  write_file(folder / "reply.onnx", input);
  try {
    used(read_request(folder.path()).run.inputs);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it may still be a good reply
  }
  WorkerReply reply;
  try {
    reply = read_reply(folder.path());
  } catch (const Error&) {
    return;
  }
  const TempFolder second;
  write_reply(second.path(), reply);
  require(used(read_reply(second.path()).result) == used(reply.result),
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
  write_request(folder.path(),
                {.session = 1, .open_sessions = {1}, .run = {arrays, {{arrays[0].second}}}},
                progress);
  write_reply(folder.path(),
              {{arrays, {{.hits = 1, .values = {arrays[0].second}}, {}}, 0.5}, 1000});
  write_request(rejecting.path(), {.model = {"/model.onnx"}}, progress);
  answer_request(rejecting.path(), [](const WorkerRequest&) -> WorkerReply {
    throw LoadRejected("no such operator");
  });
  return {read_file(folder / "request.onnx"), read_file(folder / "reply.onnx"),
          read_file(rejecting / "reply.onnx")};
}

}  // namespace

const Target messages_target{"messages", run_messages, message_seeds, true};

}  // namespace tare::fuzz
