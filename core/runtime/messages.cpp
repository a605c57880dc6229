#include "core/runtime/messages.h"

#include <charconv>

#include <fmt/format.h>

#include "core/io/read/reader.h"
#include "core/io/write/model_encoder.h"
#include "core/io/write/piece_writer.h"
#include "core/ir/model_builder.h"

namespace tare {
namespace {

constexpr const char* request_name = "request.onnx";
constexpr const char* reply_name = "reply.onnx";

// The reply to a request that failed has one of these fields, whose value is the reason.
constexpr const char* load_rejected_key = "load_rejected";
constexpr const char* run_rejected_key = "run_rejected";
constexpr const char* exhausted_key = "exhausted";

void write_message(const std::filesystem::path& path, std::vector<Entry> fields,
                   const std::vector<NamedArrays>& runs, Progress& progress) {
  ModelBuilder builder;
  fields.push_back({"runs", std::to_string(runs.size())});
  builder.set_header(
      {.ir_version = 10, .opsets = {{"", 21}}, .extras = {.metadata = std::move(fields)}});
  size_t count = 0;
  for (size_t run = 0; run < runs.size(); ++run) {
    for (const auto& [name, tensor] : runs[run]) {
      builder.add_value({.name = fmt::format("{} {} {}", run, count++, name),
                         .graph = main_graph,
                         .initializer = tensor});
    }
  }
  write_scratch_model(builder.snapshot(), path, progress);
}

class Message {
 public:
  explicit Message(const std::filesystem::path& path) {
    Progress progress;
    model_ = read_model(path, progress);
  }

  const std::string* find(std::string_view key) const { return model_->header().extras.find(key); }

  std::string text(std::string_view key) const {
    if (find(key) == nullptr) fail("a message between Tare and its worker has no {}", key);
    return *find(key);
  }

  template <typename T>
  T number(std::string_view key) const {
    const std::string digits = text(key);
    T value{};
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }

  std::vector<NamedArrays> runs() const {
    std::vector<NamedArrays> result(number<uint16_t>("runs"));
    for (const ValueId id : model_->initializers(main_graph)) {
      const Value& value = model_->value(id);
      size_t run = result.size();
      std::from_chars(value.name.data(), value.name.data() + value.name.size(), run);
      if (run >= result.size() || !value.initializer || value.initializer->opaque)
        fail("a message between Tare and its worker is damaged");
      const TensorPtr& read = value.initializer;
      result[run].emplace_back(
          value.name.substr(value.name.find(' ', value.name.find(' ') + 1) + 1),
          make_tensor(read->type, read->dims, read->data));
    }
    return result;
  }

  void pin() const {
    SourceFile::pin(model_->origin().path);
    for (const DataFile& data : model_->origin().data_files) SourceFile::pin(data.file->path());
  }

 private:
  Snapshot model_;
};

}  // namespace

void write_scratch_model(const Snapshot& model, const std::filesystem::path& path,
                         Progress& progress) {
  const WritePlan plan = plan_write(model, path);
  for (const PlannedFile& data : plan.data_files) {
    write_pieces(data, path.parent_path(), path.parent_path() / data.name, progress,
                 Durability::none);
  }
  write_pieces(model_file(plan), path.parent_path(), path, progress, Durability::none);
}

void write_request(const std::filesystem::path& folder, const RunRequest& request,
                   Progress& progress) {
  write_message(folder / request_name,
                {{"model", std::filesystem::absolute(request.model)},
                 {"twice", request.twice ? "1" : "0"},
                 {"optimizing", request.optimizing ? "1" : "0"}},
                request.feeds, progress);
}

RunRequest read_request(const std::filesystem::path& folder) {
  const Message message(folder / request_name);
  return {message.text("model"),
          message.runs(),
          message.text("twice") == "1",
          {},
          message.text("optimizing") == "1"};
}

void write_reply(const std::filesystem::path& folder, const RunResult& result) {
  Progress progress;
  write_message(folder / reply_name,
                {{"load_seconds", fmt::to_string(result.measures.load_seconds)},
                 {"run_seconds", fmt::to_string(result.measures.run_seconds)},
                 {"peak_bytes", fmt::to_string(result.measures.peak_bytes)},
                 {"unrepeatable_output", result.unrepeatable_output}},
                result.outputs, progress);
}

void answer_request(const std::filesystem::path& folder,
                    const std::function<RunResult(const RunRequest&)>& run) {
  const auto write_failure = [&](const char* kind, const Error& error) {
    Progress progress;
    write_message(folder / reply_name, {{kind, error.what()}}, {}, progress);
  };
  try {
    write_reply(folder, run(read_request(folder)));
  } catch (const LoadRejected& error) {
    write_failure(load_rejected_key, error);
  } catch (const ModelRejected& error) {
    write_failure(run_rejected_key, error);
  } catch (const BackendExhausted& error) {
    write_failure(exhausted_key, error);
  }
}

RunResult read_reply(const std::filesystem::path& folder) {
  const Message message(folder / reply_name);
  if (const std::string* reason = message.find(load_rejected_key)) throw LoadRejected(*reason);
  if (const std::string* reason = message.find(run_rejected_key)) throw ModelRejected(*reason);
  if (const std::string* reason = message.find(exhausted_key)) throw BackendExhausted(*reason);
  message.pin();
  return {message.runs(),
          {message.number<double>("load_seconds"), message.number<double>("run_seconds"),
           message.number<uint64_t>("peak_bytes")},
          message.text("unrepeatable_output")};
}

}  // namespace tare
