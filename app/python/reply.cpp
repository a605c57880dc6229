#include "app/python/reply.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/model_folder.h"
#include "core/io/read/reader.h"

namespace tare::python {

Snapshot Call::open(const std::filesystem::path& path) {
  Snapshot model = read_model(path, progress);
  for (const std::string& warning : model->origin().warnings) reply.warnings.push_back(warning);
  return model;
}

std::vector<Snapshot> Call::open_all(const std::vector<std::filesystem::path>& paths) {
  std::vector<Snapshot> models;
  for (const std::filesystem::path& file : expand_folders(paths)) models.push_back(open(file));
  return models;
}

Reply answer(Progress& progress, const std::function<void(Call&)>& command) {
  Call call{progress};
  Reply& reply = call.reply;
  try {
    command(call);
  } catch (const Cancelled&) {
    reply.fault = Fault::cancelled;
  } catch (const std::bad_alloc&) {
    reply.fault = Fault::no_memory;
  } catch (const Error& error) {
    reply = {.fault = Fault::refused, .failure = error.what(), .failure_number = error.number()};
  } catch (const std::system_error& error) {
    reply = {
        .fault = Fault::refused, .failure = error.what(), .failure_number = error.code().value()};
  }
  reply.failure = printable(reply.failure);
  for (std::string& warning : reply.warnings) warning = printable(warning);
  return std::move(reply);
}

}  // namespace tare::python
