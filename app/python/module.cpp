// tare._core, which only the package calls. Keep tare/_core.pyi in step with it.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "app/python/commands.h"
#include "core/base/os/scratch_folder.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/runtime/worker_backend.h"

namespace tare::python {
namespace {

namespace nb = nanobind;

/// Python closes it at a known time, and destroys it whenever it likes.
struct OpenScratch {
  std::optional<ScratchFolder> folder{std::in_place};
};

nb::bytes as_bytes(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

/// It takes a Progress and then the command's own arguments, and runs without the GIL.
template <typename... Arguments>
void add_command(nb::module_& module, const char* name, void (*command)(Call&, Arguments...)) {
  module.def(
      name,
      [command](Progress& progress, Arguments... arguments) {
        return answer(progress, [&](Call& call) { command(call, arguments...); });
      },
      nb::call_guard<nb::gil_scoped_release>());
}

void add_choices(nb::module_& module) {
  module.def("recipe_choices",
             [](const std::optional<std::string>& preset, const Names& only, const Names& with,
                const Names& skip, const Names& keep, const Names& options,
                const std::optional<Path>& file, const std::optional<std::string>& target,
                const std::optional<std::string>& max_size, std::optional<double> max_error,
                const Names& shapes) {
               return RecipeChoices{{preset.value_or(""), only, with, skip},
                                    keep,
                                    options,
                                    file,
                                    target,
                                    max_size,
                                    max_error,
                                    shapes};
             });
  module.def("trial_choices",
             [](const std::vector<Path>& inputs, const Names& dims,
                const std::optional<std::string>& image, const std::optional<Path>& runtime,
                std::optional<double> tolerance, std::optional<double> max_error,
                const Names& measures, bool by_node, size_t samples) {
               return TrialChoices{{inputs.begin(), inputs.end()},
                                   dims,
                                   image,
                                   runtime.value_or(""),
                                   tolerance,
                                   max_error,
                                   measures,
                                   by_node,
                                   samples};
             });
  module.def("output_choices", [](const Path& path, const std::string& storage,
                                  const std::optional<std::string>& data_file_size,
                                  const TrialChoices& trial, std::optional<bool> verify,
                                  bool overwrite, bool dry_run, bool is_temporary) {
    return OutputChoices{path,      storage, data_file_size, trial, verify == true, verify == false,
                         overwrite, dry_run, is_temporary};
  });
}

void add_types(nb::module_& module) {
  nb::class_<RecipeChoices>(module, "RecipeChoices").doc() = "Which passes run.";
  nb::class_<TrialChoices>(module, "TrialChoices").doc() = "How models are run and judged.";
  nb::class_<OutputChoices>(module, "OutputChoices").doc() = "Where the result goes.";
  nb::class_<Progress>(module, "Progress")
      .def(nb::init<>())
      .def("cancel", &Progress::cancel)
      .def("status", [](const Progress& progress) {
        const Progress::Status status = progress.status();
        return std::pair(as_bytes(printable(status.stage)), status.fraction);
      });
  nb::class_<OpenScratch>(module, "ScratchFolder")
      .def(nb::init<>())
      .def("path", [](const OpenScratch& scratch) { return scratch.folder.value().path(); })
      .def("close", [](OpenScratch& scratch) { scratch.folder.reset(); });
  nb::enum_<Fault>(module, "Fault")
      .value("none", Fault::none)
      .value("refused", Fault::refused)
      .value("cancelled", Fault::cancelled)
      .value("no_memory", Fault::no_memory)
      .value("needs_consent", Fault::needs_consent)
      .value("different", Fault::different);
  nb::class_<Reply>(module, "Reply")
      .def_prop_ro("text", [](const Reply& reply) { return as_bytes(reply.text); })
      .def_prop_ro("json", [](const Reply& reply) { return as_bytes(reply.json); })
      .def_prop_ro("failure", [](const Reply& reply) { return as_bytes(reply.failure); })
      .def_prop_ro("warnings",
                   [](const Reply& reply) {
                     nb::list warnings;
                     for (const std::string& text : reply.warnings) warnings.append(as_bytes(text));
                     return warnings;
                   })
      .def_ro("fault", &Reply::fault)
      .def_ro("failure_number", &Reply::failure_number);
}

}  // namespace
}  // namespace tare::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): in the macro
  using namespace tare::python;
  module.attr("version") = std::string(tare::version());
  module.def("set_default_runtime", tare::set_default_runtime);
  add_types(module);
  add_choices(module);
  add_command(module, "optimize", optimize_model);
  add_command(module, "optimize_all", optimize_all);
  add_command(module, "price", price_recipe);
  add_command(module, "extract", extract_part);
  add_command(module, "merge_decoders", merge_decoders);
  add_command(module, "share", share_weights);
  add_command(module, "inspect", inspect_model);
  add_command(module, "check", check_model);
  add_command(module, "diff", diff_models);
  add_command(module, "duplicates", find_duplicates);
  add_command(module, "verify", verify_models);
  add_command(module, "run", run_model);
  add_command(module, "profile", profile_models);
}
