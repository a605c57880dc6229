#include "core/runtime/messages.h"

#include <charconv>

#include <fmt/format.h>

#include "core/io/read/reader.h"
#include "core/io/write/model_encoder.h"
#include "core/io/write/piece_writer.h"
#include "core/ir/model_builder.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

constexpr const char* request_name = "request.onnx";
constexpr const char* reply_name = "reply.onnx";

// The reply to a request that failed has one of these fields, whose value is the reason.
constexpr const char* load_rejected_key = "load_rejected";
constexpr const char* run_rejected_key = "run_rejected";
constexpr const char* exhausted_key = "exhausted";
constexpr const char* missing_key = "missing";

/// The first list is the inputs or outputs, and the second holds numbers. One for each tap follows.
using Lists = std::vector<NamedArrays>;
constexpr size_t first_tap_list = 2;
constexpr size_t figures_per_tap = 5;

[[noreturn]] void fail_as_damaged() {
  fail("a message between Tare and its worker is damaged");
}

void write_message(const std::filesystem::path& path, std::vector<Entry> fields, const Lists& lists,
                   Progress& progress) {
  ModelBuilder builder;
  fields.push_back({"lists", std::to_string(lists.size())});
  builder.set_header(
      {.ir_version = 10, .opsets = {{"", 21}}, .extras = {.metadata = std::move(fields)}});
  size_t count = 0;
  for (size_t list = 0; list < lists.size(); ++list) {
    for (const auto& [name, tensor] : lists[list]) {
      builder.add_value({.name = fmt::format("{} {} {}", list, count++, name),
                         .graph = main_graph,
                         .initializer = make_tensor(tensor->type, tensor->dims, tensor->data)});
    }
  }
  const WritePlan plan = plan_write(builder.snapshot(), path);
  std::vector<PlannedFile> files = plan.data_files;
  files.push_back(model_file(plan));
  for (const PlannedFile& file : files) {
    // The last message may still be read from.
    std::filesystem::remove(path.parent_path() / file.name);
    write_pieces(file, path.parent_path(), path.parent_path() / file.name, progress,
                 Durability::none);
  }
}

class Message {
 public:
  explicit Message(const std::filesystem::path& path) {
    Progress progress;
    model_ = read_model(path, progress);
  }

  const std::string* find(std::string_view key) const { return model_->header().extras.find(key); }

  std::string text(std::string_view key) const {
    if (find(key) == nullptr) fail_as_damaged();
    return *find(key);
  }

  template <typename T>
  T number(std::string_view key) const {
    const std::string digits = text(key);
    T value{};
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }

  /// A small message is read into memory, and a large one stays open after it is replaced.
  Lists lists() const {
    constexpr uint64_t most_lists = 1 << 22;
    const bool is_small = model_->origin().file_bytes() <= 1 << 20;
    const auto count = number<uint64_t>("lists");
    if (count < first_tap_list || count > most_lists) fail_as_damaged();
    Lists result(count);
    for (const ValueId id : model_->initializers(main_graph)) {
      const Value& value = model_->value(id);
      size_t list = result.size();
      std::from_chars(value.name.data(), value.name.data() + value.name.size(), list);
      if (list >= result.size() || !value.initializer || value.initializer->opaque)
        fail_as_damaged();
      const TensorPtr& read = value.initializer;
      result[list].emplace_back(
          value.name.substr(value.name.find(' ', value.name.find(' ') + 1) + 1),
          make_tensor(read->type, read->dims,
                      is_small ? memory_payload(read->data->read_all()) : read->data));
    }
    if (is_small) return result;
    SourceFile::pin(model_->origin().path);
    for (const DataFile& data : model_->origin().data_files) SourceFile::pin(data.file->path());
    return result;
  }

 private:
  Snapshot model_;
};

NamedArrays unnamed(std::span<const TensorPtr> tensors) {
  NamedArrays list;
  for (const TensorPtr& tensor : tensors) list.emplace_back("", tensor);
  return list;
}

std::vector<TensorPtr> tensors_of(const NamedArrays& list) {
  std::vector<TensorPtr> tensors;
  tensors.reserve(list.size());
  for (const auto& [name, tensor] : list) tensors.push_back(tensor);
  return tensors;
}

NamedArrays list_of(const std::vector<double>& numbers) {
  return {{"", make_tensor(ElementType::float64, {std::ssize(numbers)}, numbers)}};
}

std::vector<double> numbers_in(const NamedArrays& list) {
  if (list.size() != 1 || list[0].second->type != ElementType::float64) fail_as_damaged();
  return read_numbers(*list[0].second);
}

uint64_t as_count(double number) {
  if (!(number >= 0 && number < 0x1p63)) fail_as_damaged();
  return static_cast<uint64_t>(number);
}

Entry flag(const char* key, bool value) {
  return {key, value ? "1" : "0"};
}

}  // namespace

void write_request(const std::filesystem::path& folder, const WorkerRequest& request,
                   Progress& progress) {
  Lists lists{request.run.inputs,
              list_of({request.open_sessions.begin(), request.open_sessions.end()})};
  for (const std::vector<TensorPtr>& hits : request.run.imposed) lists.push_back(unnamed(hits));
  write_message(folder / request_name,
                {{"session", std::to_string(request.session)},
                 {"model", request.model.path},
                 flag("points_from_root", request.model.points_from_root),
                 flag("optimizing", request.optimizing),
                 flag("profiling", request.profiling),
                 {"threads", std::to_string(request.threads)},
                 {"tap_count", std::to_string(request.tap_count)},
                 flag("wants_outputs", request.run.wants_outputs),
                 flag("ends_profile", request.run.ends_profile)},
                lists, progress);
}

WorkerRequest read_request(const std::filesystem::path& folder) {
  const Message message(folder / request_name);
  const auto is_set = [&](const char* key) { return message.text(key) == "1"; };
  const Lists lists = message.lists();
  WorkerRequest request{.session = message.number<uint64_t>("session"),
                        .model = {message.text("model"), is_set("points_from_root")},
                        .optimizing = is_set("optimizing"),
                        .profiling = is_set("profiling"),
                        .threads = message.number<int>("threads"),
                        .tap_count = message.number<size_t>("tap_count"),
                        .run = {lists[0], {}, is_set("wants_outputs"), is_set("ends_profile")}};
  for (const double session : numbers_in(lists[1]))
    request.open_sessions.push_back(as_count(session));
  for (const NamedArrays& list : std::span(lists).subspan(first_tap_list))
    request.run.imposed.push_back(tensors_of(list));
  return request;
}

void write_reply(const std::filesystem::path& folder, const WorkerReply& reply) {
  Lists lists{reply.result.outputs, {}};
  std::vector<double> figures;
  for (const TapResult& tap : reply.result.taps) {
    lists.push_back(unnamed(tap.values));
    figures.insert(figures.end(),
                   {static_cast<double>(tap.hits), static_cast<double>(tap.infinities), tap.largest,
                    tap.noise, tap.signal});
  }
  lists[1] = list_of(figures);
  Progress progress;
  write_message(folder / reply_name,
                {{"seconds", fmt::to_string(reply.result.seconds)},
                 {"peak_bytes", fmt::to_string(reply.peak_bytes)}},
                lists, progress);
}

void answer_request(const std::filesystem::path& folder,
                    const std::function<WorkerReply(const WorkerRequest&)>& answer) {
  const auto write_failure = [&](const char* kind, const Error& error) {
    Progress progress;
    write_message(folder / reply_name, {{kind, error.what()}}, {}, progress);
  };
  try {
    write_reply(folder, answer(read_request(folder)));
  } catch (const LoadRejected& error) {
    write_failure(load_rejected_key, error);
  } catch (const ModelRejected& error) {
    write_failure(run_rejected_key, error);
  } catch (const BackendExhausted& error) {
    write_failure(exhausted_key, error);
  } catch (const BackendMissing& error) {
    write_failure(missing_key, error);
  }
}

WorkerReply read_reply(const std::filesystem::path& folder) {
  const Message message(folder / reply_name);
  if (const std::string* reason = message.find(load_rejected_key)) throw LoadRejected(*reason);
  if (const std::string* reason = message.find(run_rejected_key)) throw ModelRejected(*reason);
  if (const std::string* reason = message.find(exhausted_key)) throw BackendExhausted(*reason);
  if (const std::string* reason = message.find(missing_key)) throw BackendMissing(*reason);
  const Lists lists = message.lists();
  WorkerReply reply{{.outputs = lists[0], .seconds = message.number<double>("seconds")},
                    message.number<uint64_t>("peak_bytes")};
  const std::vector<double> figures = numbers_in(lists[1]);
  if (figures.size() != (lists.size() - first_tap_list) * figures_per_tap) fail_as_damaged();
  for (size_t list = first_tap_list; list < lists.size(); ++list) {
    const double* own = &figures[(list - first_tap_list) * figures_per_tap];
    reply.result.taps.push_back(
        {as_count(own[0]), as_count(own[1]), own[2], own[3], own[4], tensors_of(lists[list])});
  }
  return reply;
}

}  // namespace tare
