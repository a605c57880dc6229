#include <algorithm>
#include <functional>
#include <ranges>

#include "core/analysis/diff/diff.h"
#include "core/base/error.h"
#include "core/io/write/model_encoder.h"
#include "core/io/write/wire_writer.h"
#include "core/ir/limits.h"
#include "core/ir/validate.h"
#include "core/measure/inputs/samples.h"
#include "core/pipeline/optimize.h"
#include "core/pipeline/registry.h"
#include "core/report/inspect_page.h"
#include "core/report/optimize_report.h"
#include "core/shapes/facts.h"
#include "tests/fuzz/protobuf_view.h"
#include "tests/fuzz/targets.h"
#include "tests/support/models.h"
#include "tests/support/random_model.h"
#include "tests/support/stored_models.h"

namespace tare::fuzz {
namespace {

using namespace testing;

struct Subject {
  std::string_view bytes;
  Snapshot model;
  /// Whether protobuf parses it too. Tare copies some damage that it has no need to look into.
  bool parses = false;
};
using Job = std::function<void(const Subject&)>;

/// A message quotes names, and the fuzzer learns to put the words that are sought into them.
bool says(const Error& error, std::string_view words, std::string_view input) {
  return std::string_view(error.what()).find(words) != std::string_view::npos &&
         input.find(words) == std::string_view::npos;
}

/// Holds the input, and a data file that it may refer to.
const TempFolder& model_folder() {
  static const TempFolder folder;
  if (!std::filesystem::exists(folder / "data")) write_file(folder / "data", counting_floats(1024));
  return folder;
}

/// The model file of a plan, once all that the plan would write has been read.
std::string written(const WritePlan& plan) {
  validate(*plan.model);
  for (const PlannedFile& data : plan.data_files)
    require(join(data.pieces).size() == data.size, "a data file is not of the planned size");
  std::string bytes = join(model_file(plan).pieces);
  require(bytes.size() == plan.model_bytes, "the model is not of the planned size");
  return bytes;
}

void check_round_trip(const Subject& subject, const std::string& canonical) {
  const std::optional<std::string> saved = canonical_form(written(plan_write(subject.model, "m")));
  require(saved.has_value(), "protobuf cannot parse the saved model");
  // Small external tensors move into the model, and of two weights of one name the last counts.
  const Origin& origin = subject.model->origin();
  const bool drops = std::ranges::any_of(
      origin.warnings, [](const std::string& each) { return each.starts_with("Two init"); });
  require(drops || !origin.data_files.empty() || saved == canonical, "saving changed the model");
}

void check_passes(const Subject& subject, const Recipe& recipe) {
  Progress progress;
  const Outcome outcome = optimize(subject.model, recipe, "m", progress);
  const commands::OptimizeResult report{outcome};
  require(!to_text(report).empty() && !to_json(report).empty(), "a report is empty");
  if (outcome.model == subject.model) return;

  const std::string bytes = written(outcome.plan);
  diff_models(*subject.model, *outcome.model, progress);
  if (!outcome.plan.data_files.empty()) return;
  try {
    load_bytes(bytes);
  } catch (const Error& error) {
    require(false, fmt::format("the result cannot be read: {}", error.what()));
  }
  if (!subject.parses || !subject.model->origin().data_files.empty()) return;
  const std::string objection = objection_to(bytes);
  require(objection.empty() || !objection_to(subject.bytes).empty(),
          "the checker accepts the model but not the result: " + objection);
}

void check_reports(const Subject& subject) {
  Progress progress;
  const commands::InspectResult report = run(commands::InspectRequest{subject.model}, progress);
  require(report.size.ledger.total_bytes() == subject.model->origin().file_bytes(),
          "the ledger does not add up to the files");
  require(!to_text(report).empty() && !to_json(report).empty() && !to_html(report).empty(),
          "a report is empty");
}

void check_sample_inputs(const Subject& subject) {
  const Model& model = *subject.model;
  Progress progress;
  for (const InputSizes& sizes : sizes_to_try(model, {}, {})) {
    const Facts facts = infer_facts(model, {.sizes = sizes}, progress);
    // Inputs of gigabytes are a model's right, but would slow the search to a crawl.
    const auto is_slow = [&](const ValueInfo& input) {
      const uint64_t count =
          element_count(facts[input.value].fixed_dims().value_or(Dims{})).value_or(0);
      return count > 100'000 && count <= limits::sample_elements;
    };
    if (std::ranges::none_of(*model.graph(main_graph).inputs, is_slow))
      complete_samples(model, sizes, {});
  }
}

std::vector<Job> list_jobs() {
  std::vector<Job> jobs{check_reports, check_sample_inputs};
  const auto add = [&](std::vector<const Pass*> passes, OptionValues options = {}) {
    const Recipe recipe{
        .passes = std::move(passes), .options = std::move(options), .measures_loss = true};
    jobs.emplace_back([recipe](const Subject& subject) { check_passes(subject, recipe); });
  };
  for (const Preset& preset : all_presets()) {
    if (!preset.passes.empty()) add(preset.passes);
  }
  const std::vector<const Pass*>& everyday = find_preset("simplify").passes;
  for (const Pass* pass : all_passes()) {
    if (std::ranges::count(everyday, pass) > 0 || pass->stage == Stage::finish) continue;
    add({pass});
    for (const PassOption& option : pass->options) {
      for (const auto& word : std::views::split(option.choices, ',')) {
        const std::string choice(word.begin(), word.end());
        if (choice != option.default_value)
          add({pass}, {{fmt::format("{}.{}", pass->name, option.name), choice}});
      }
    }
  }
  return jobs;
}

void run_job(const Job& job, const Subject& subject) {
  try {
    job(subject);
  } catch (const Error& error) {
    require(!says(error, "fault in Tare", subject.bytes), error.what());
  }
}

void run_model(std::string_view input, Effort effort) {
  const std::optional<std::string> canonical = canonical_form(input);
  Subject subject{.bytes = input, .parses = canonical.has_value()};
  const std::filesystem::path path = model_folder() / "model.onnx";
  std::filesystem::remove(path);
  write_file(path, input);
  try {
    subject.model = open_model(path);
  } catch (const Error& error) {
    const bool blames_encoding =
        says(error, "it is damaged", input) || says(error, "as by an", input);
    require(!canonical || !blames_encoding, fmt::format("protobuf parses it: {}", error.what()));
    return;
  }
  if (canonical) check_round_trip(subject, *canonical);

  static const std::vector<Job> jobs = list_jobs();
  for (size_t index = 0; index < jobs.size(); ++index) {
    if (effort == Effort::all_jobs || index == input.size() % jobs.size())
      run_job(jobs[index], subject);
  }
}

std::vector<std::string> model_seeds() {
  std::vector<std::string> seeds = operator_models();
  for (uint32_t seed = 0; seed < 12; ++seed) seeds.push_back(encode_text(random_model_text(seed)));
  seeds.push_back(encode_text(R"(<ir_version: 8, opset_import: ["": 17]>
    g (float[n,32] x) => (float[n,32] y) <float[32,32] w = {1}, float[32] b = {2}, float two = {2},
                                          float eps = {0.001}> {
      m = ReduceMean<axes = [-1]>(x) d = Sub(x, m) p = Pow(d, two) v = ReduceMean<axes = [-1]>(p)
      e = Add(v, eps) r = Sqrt(e) q = Div(d, r) s = Mul(q, b) t = MatMul(s, w) y = Add(t, b) })"));
  seeds.push_back(encode_text(R"(
    g (float[1,4,8,8] x) => (float[1,4,8,8] y) <float[4,4,3,3] w = {1}, float[4] s = {2},
                                                int64[8] pads = {0, 0, 1, 1, 0, 0, 1, 1}> {
      p = Pad(x, pads) c = Conv(p, w) y = BatchNormalization(c, s, s, s, s) })"));
  seeds.push_back(encode_proto_text(R"(ir_version: 10 opset_import { version: 21 } graph {
    name: "g" node { op_type: "Add" input: ["e", "s"] output: "y" doc_string: "d" }
    initializer { name: "e" data_type: 1 dims: 512 data_location: EXTERNAL
      external_data { key: "location" value: "data" } external_data { key: "offset" value: "8" } }
    sparse_initializer { dims: 512 values { name: "s" data_type: 1 dims: 2 float_data: [1, 2] }
      indices { data_type: 7 dims: 2 int64_data: [0, 9] } }
    output { name: "y" }
    quantization_annotation { tensor_name: "y" quant_parameter_tensor_names { key: "k" value: "e" } }
  } training_info { algorithm { node { op_type: "Neg" input: "e" output: "n" } output { name: "n" } }
                    update_binding { key: "e" value: "n" } })"));
  return seeds;
}

}  // namespace

const Target model_target{"model", run_model, model_seeds, true};

}  // namespace tare::fuzz
