#include "core/passes/convert/shape_trial.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/measure/comparison.h"
#include "core/measure/evidence.h"
#include "core/measure/half_overflow.h"
#include "core/passes/convert/input_shapes.h"
#include "core/tensor/hashing.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// Which of two samples a row holds: 0, 1, 1, 0, 1, ... No shift or reversal of three keeps that.
size_t sample_of_row(int64_t row) {
  return std::popcount(static_cast<uint64_t>(row)) % 2;
}

/// The rows one after another along an axis. Null if they do not fit together.
TensorPtr stacked_rows(const std::array<TensorPtr, 2>& samples, size_t axis, int64_t rows) {
  const Tensor& first = *samples[0];
  if (first.dims != samples[1]->dims || axis >= first.dims.size()) return nullptr;
  const auto split = first.dims.begin() + static_cast<ptrdiff_t>(axis);
  const uint64_t blocks = first.count() == 0 ? 0 : *element_count(Dims(first.dims.begin(), split));
  const auto stack = [&]<typename Items>(const std::array<Items, 2>& items) {
    Items all;
    for (uint64_t block = 0; block < blocks; ++block) {
      const auto length = static_cast<ptrdiff_t>(items[0].size() / blocks);
      for (int64_t row = 0; row < rows; ++row) {
        const auto start = items[sample_of_row(row)].begin() + length * block;
        all.insert(all.end(), start, start + length);
      }
    }
    return all;
  };
  Dims dims = first.dims;
  dims[axis] *= rows;
  if (first.type == ElementType::string)
    return make_string_tensor(dims,
                              stack(std::array{string_items(first), string_items(*samples[1])}));
  return make_tensor(
      first.type, dims,
      memory_payload(stack(std::array{first.data->read_all(), samples[1]->data->read_all()})));
}

/// Another length, flag or mask: the last element is halved, or turned from 0 to 1 or back.
TensorPtr with_other_end(const TensorPtr& tensor) {
  if (!is_numeric(*tensor) || tensor->count() == 0 || bit_width(tensor->type) % 8 != 0)
    return tensor;
  const double last = read_numbers(*tensor).back();
  const double other = last == 0 ? 1 : std::trunc(last / 2);
  const TensorPtr wide =
      is_floating(tensor->type)
          ? converted(make_tensor(ElementType::float64, {}, std::vector{other}), tensor->type)
          : make_tensor(ElementType::int64, {}, std::vector{static_cast<int64_t>(other)});
  // A narrower integer is the first bytes of a wider one.
  const size_t width = bit_width(tensor->type) / 8;
  std::string bytes = tensor->data->read_all();
  bytes.replace(bytes.size() - width, width, wide->data->read_all(), 0, width);
  return make_tensor(tensor->type, tensor->dims, memory_payload(std::move(bytes)));
}

class RowTrial {
 public:
  /// `trial` has run `reference`, which takes the old batch.
  RowTrial(Snapshot reference, Snapshot result, Trial& trial, std::vector<ChangedAxis> batch)
      : reference_(std::move(reference)),
        result_(std::move(result)),
        trial_(trial),
        progress_(trial.progress()),
        batch_(std::move(batch)),
        // A runtime sums in another order for another number of rows.
        tolerance_{.share = computes_in_half(*reference_) ? 2e-2 : 1e-3},
        coverage_(coverage_taps(*result_)) {}

  ShapeVerdict run() && {
    const ChangedAxis& batch = batch_[0];
    const std::vector<int64_t> counts =
        batch.now.size ? std::vector{*batch.now.size / batch.old_size} : std::vector<int64_t>{1, 3};
    // Further samples differ in the branches that they take.
    const size_t pairs = coverage_.empty() ? 1 : trial_.samples().size();
    for (size_t first = 0; first < pairs; ++first) {
      if (!choose_rows(first)) continue;
      for (const bool optimizing : {false, true}) {
        run_alone(optimizing);
        for (const int64_t rows : counts) {
          verdict_.batch = rows * batch.old_size;
          const std::string fault = run_together(optimizing, rows);
          if (!fault.empty())
            return {.fault = fmt::format("at a batch of {}, {}", verdict_.batch, fault)};
        }
      }
    }
    if (const std::set<GraphId> idle = idle_graphs(coverage_, covered_); !idle.empty())
      verdict_.doubt = graph_label(*result_, *idle.begin()) + " never ran on several rows";
    if (!rows_differ_ && verdict_.doubt.empty())
      verdict_.doubt = "generated rows all give the same outputs, so a mix-up would not show";
    return verdict_;
  }

 private:
  /// The second row has other values in each input with a batch, and shares the other inputs.
  /// Returns whether the original takes it.
  bool choose_rows(size_t first) {
    const std::vector<Sample>& all = trial_.samples();
    const auto session = trial_.backend().open(reference_, {.optimizing = false}, progress_);
    const auto runs = [&] { return !fault_in([&] { session->run({samples_[1]}, progress_); }); };
    samples_.fill(all[first].arrays);
    for (auto& [name, array] : samples_[1]) {
      if (batch_axis(name)) array = array_named(all[(first + 1) % all.size()].arrays, name);
    }
    if (!runs()) return false;
    // Generated lengths and masks are the same in every sample.
    for (auto& [name, array] : samples_[1]) {
      if (!batch_axis(name) || !same_content(*array, *array_named(samples_[0], name), progress_))
        continue;
      const TensorPtr same = std::exchange(array, with_other_end(array));
      if (array != same && runs()) continue;
      array = same;
      verdict_.doubt = fmt::format("all generated rows have the same \"{}\"", name);
    }
    return true;
  }

  std::optional<size_t> batch_axis(const std::string& input) const {
    for (const ChangedAxis& each : batch_) {
      if (reference_->value(each.input).name == input) return each.axis;
    }
    return std::nullopt;
  }

  bool is_close(const Tensor& expected, const Tensor& found) const {
    return compare_outputs(expected, found, tolerance_, progress_).close;
  }

  void run_alone(bool optimizing) {
    const std::vector<Run> runs{{samples_[0]}, {samples_[1]}, {samples_[0]}};
    alone_ = trial_.backend()
                 .open(reference_, {.optimizing = optimizing}, progress_)
                 ->run_all(runs, progress_);
  }

  /// Gives the fault, or "".
  std::string run_together(bool optimizing, int64_t rows) {
    NamedArrays inputs = samples_[0];
    uint64_t bytes = 0;
    for (auto& [name, array] : inputs) {
      const auto axis = batch_axis(name);
      if (!axis) continue;
      constexpr uint64_t most_bytes = uint64_t{1} << 30;
      bytes += array->bytes();
      if (bytes > most_bytes / rows) fail("the batch is too large to try");
      array = stacked_rows({array, array_named(samples_[1], name)}, *axis, rows);
      if (!array) fail("no batch could be made for \"{}\"", name);
    }
    NamedArrays outputs;
    const auto refusal = fault_in([&] {
      // Taps would hinder the optimizations.
      const SessionOptions options{.optimizing = optimizing,
                                   .taps = optimizing ? std::vector<Tap>() : coverage_};
      RunResult run = trial_.backend().open(result_, options, progress_)->run({inputs}, progress_);
      outputs = std::move(run.outputs);
      if (rows > 1) covered_.push_back({std::move(run)});
    });
    if (refusal) return "the model does not run: " + *refusal;
    for (const auto& [name, array] : alone_[0].outputs) {
      const std::string fault = compare(name, array_named(outputs, name), rows);
      if (!fault.empty()) return fmt::format("the output \"{}\" {}", name, fault);
    }
    return "";
  }

  std::string compare(const std::string& name, const TensorPtr& found, int64_t rows) {
    const std::array own{array_named(alone_[0].outputs, name),
                         array_named(alone_[1].outputs, name)};
    const TensorPtr again = array_named(alone_[2].outputs, name);
    if (!own[1] || !again || !is_close(*own[0], *again)) {
      verdict_.doubt = fmt::format("the original's \"{}\" differs from run to run", name);
      return "";
    }
    if (!found) return "is missing";
    const bool differ = !is_close(*own[0], *own[1]);
    rows_differ_ |= differ;
    TensorPtr expected = own[0];
    if (rows > 1 && (differ || found->dims != expected->dims)) {
      const Dims& dims = own[0]->dims;
      const auto axis = std::ranges::mismatch(dims, found->dims).in1;
      // 1×8 must not become 1×24, although that holds all three rows.
      const auto batch_sized = std::ranges::find(dims, batch_[0].old_size);
      const bool is_misplaced = batch_sized < axis && axis != dims.end() && *axis != *batch_sized;
      expected = is_misplaced ? nullptr : stacked_rows(own, axis - dims.begin(), rows);
    }
    if (!expected || expected->dims != found->dims) {
      return fmt::format("is {}, which does not hold {} times the original's {}", describe(*found),
                         rows, describe(*own[0]));
    }
    const OutputComparison comparison = compare_outputs(*expected, *found, tolerance_, progress_);
    return comparison.close
               ? ""
               : fmt::format(
                     "is off by up to {:.3g} from what the original gives for each row alone",
                     comparison.max_absolute);
  }

  Snapshot reference_;
  Snapshot result_;
  Trial& trial_;
  Progress& progress_;
  std::vector<ChangedAxis> batch_;
  Tolerance tolerance_;
  /// Which branches and bodies of the result the runs on several rows have entered.
  std::vector<Tap> coverage_;
  std::vector<SampleRun> covered_;
  std::array<NamedArrays, 2> samples_;
  /// The reference on each sample, and on the first once more.
  std::vector<RunResult> alone_;
  bool rows_differ_ = false;
  ShapeVerdict verdict_;
};

std::optional<std::string> refusal_of(Trial& trial) {
  return fault_in([&] { trial.start({.session = {.optimizing = false}}, false); });
}

ShapeVerdict run_shape_trial(const Snapshot& before, const Snapshot& after, TrialOptions options,
                             Progress& progress) {
  InputShapes shapes = input_shapes(*after);
  const ShapeChange change = shape_change(*before, shapes);
  for (const ChangedAxis& each : change.batch) shapes[each.input][each.axis] = {each.old_size};
  const Snapshot reference = with_input_shapes(before, shapes, progress);
  const auto refusal_at = [&](const Snapshot& model, double factor) {
    TrialOptions own = options;
    own.inputs = {.sizes = scaled_sizes(*before, change.resized, factor)};
    Trial trial(model, own, progress);
    return refusal_of(trial);
  };

  options.inputs = {.sizes = scaled_sizes(*before, change.resized, 1)};
  Trial trial(reference, options, progress);
  if (const auto refusal = refusal_of(trial)) {
    if (!change.resized.empty() && !refusal_at(before, 1))
      return {.fault = "the model does not run at the new size: " + *refusal};
    return {.doubt = "the original does not run in ONNX Runtime on generated inputs: " + *refusal};
  }
  // The old size may be the largest that the model takes.
  if (const auto refusal = options.inputs.sizes.empty() ? std::nullopt : refusal_at(reference, 2);
      refusal && (scaled_sizes(*before, change.resized, 0.5) == options.inputs.sizes ||
                  refusal_at(reference, 0.5)))
    return {.fault = "the model runs neither at twice the old size nor at half: " + *refusal};

  ShapeVerdict verdict =
      change.batch.empty() ? ShapeVerdict{} : RowTrial(reference, after, trial, change.batch).run();
  if (!change.resized.empty() && verdict.doubt.empty()) {
    const ChangedAxis& first = change.resized[0];
    verdict.doubt = fmt::format(
        "the original takes only {} at axis {} of \"{}\". The model runs at another size, but "
        "there is nothing to compare its outputs with",
        first.old_size, first.axis, before->value(first.input).name);
  }
  return verdict;
}

}  // namespace

ShapeVerdict try_shapes(const Snapshot& before, const Snapshot& after, TrialOptions options,
                        Progress& progress) {
  progress.begin("Trying the new shapes");
  try {
    return run_shape_trial(before, after, std::move(options), progress);
  } catch (const Cancelled&) {
    progress.check();
    return {.doubt = "verification was skipped"};
  } catch (const Error& error) {
    return {.doubt = error.what()};
  }
}

}  // namespace tare
