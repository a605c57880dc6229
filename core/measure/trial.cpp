#include "core/measure/trial.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.h"

namespace tare {
namespace {

/// One token would be too few rows for a mean.
constexpr int64_t next_step_tokens = 16;
/// The values that cross a cut wait on disk for this many samples at most.
constexpr size_t samples_through_pieces = 64;

NamedArrays adapted(NamedArrays inputs, const RunPlan& plan) {
  return plan.adapt_inputs ? plan.adapt_inputs(std::move(inputs)) : inputs;
}

struct TimedRun {
  std::vector<Dims> shapes;
  double seconds = 0;
};

std::vector<Dims> shapes_of(const Sample& sample) {
  std::vector<Dims> shapes;
  shapes.reserve(sample.arrays.size());
  for (const auto& [name, tensor] : sample.arrays) shapes.push_back(tensor->dims);
  return shapes;
}

/// The mean over the samples, where each counts with the best time of those of its shapes. That
/// leaves out what other programs took, and the warming of caches in the first run.
double typical_seconds(std::span<const TimedRun> runs) {
  if (runs.size() > 1) runs = runs.subspan(1);
  std::map<std::vector<Dims>, double> best;
  for (const TimedRun& run : runs) {
    double& least = best.try_emplace(run.shapes, run.seconds).first->second;
    least = std::min(least, run.seconds);
  }
  double sum = 0;
  for (const TimedRun& run : runs) sum += best[run.shapes];
  return sum / static_cast<double>(std::max<size_t>(1, runs.size()));
}

}  // namespace

Trial::Trial(Snapshot original, const TrialOptions& options, Progress& progress, SampleUse use)
    : original_(std::move(original)),
      progress_(progress),
      worker_({.runtime = options.runtime, .interrupted = options.skipped}),
      backend_(options.backend != nullptr ? *options.backend : worker_),
      use_(use),
      given_(read_samples(*original_, options.inputs, progress)),
      sizes_(options.inputs.sizes),
      least_generated_(options.inputs.least_generated),
      decoder_(Decoder::find(original_)) {
  if (use != SampleUse::all) given_ = with_lone_batch_split(*original_, std::move(given_));
  if (use == SampleUse::held_out_only) given_ = samples_where(given_, true);
}

Recording Trial::start(const RunPlan& plan, bool wants_own_text) {
  std::optional<std::string> first_rejection;
  std::vector<InputSizes> attempts = sizes_to_try(*original_, sizes_, given_);
  // At last, the first sizes once more, without the samples that the model refuses.
  const size_t last_resort = attempts.size();
  if (given_.empty() && !attempts.empty()) attempts.push_back(attempts[0]);
  for (size_t attempt = 0; attempt < attempts.size(); ++attempt) {
    const InputSizes& sizes = attempts[attempt];
    samples_ = complete_samples(*original_, sizes, given_, least_generated_, progress_);
    if (attempt == last_resort) drop_refused_samples(plan);
    if (samples_.empty()) break;
    next_tokens_.assign(samples_.size(), std::nullopt);
    try {
      Recording recording = record(original_, plan);
      sizes_ = given_.empty() ? sizes : sizes_of(*original_, samples_[0]);
      if (wants_own_text && decoder_ && given_.empty()) add_own_text(plan, recording);
      return recording;
    } catch (const LoadRejected&) {
      samples_.clear();
      throw;
    } catch (const ModelRejected& rejection) {
      if (!first_rejection) first_rejection = rejection.what();
    }
  }
  samples_.clear();
  throw ModelRejected(first_rejection.value_or("no inputs could be made"));
}

/// A generated input may choose a branch that needs other inputs too. The evidence then lacks it.
void Trial::drop_refused_samples(const RunPlan& plan) {
  const auto session = backend_.open(original_, {.optimizing = plan.session.optimizing}, progress_);
  std::erase_if(samples_, [&](const Sample& sample) {
    try {
      session->run({.inputs = sample.arrays, .wants_outputs = false}, progress_);
      return false;
    } catch (const ModelRejected&) {
      return true;
    }
  });
}

void Trial::add_own_text(const RunPlan& plan, Recording& recording) {
  const std::optional<Sample> text = decoder_->own_text(backend_, sizes_, {}, progress_);
  if (!text) return;
  progress_.begin("Running the original");
  samples_.push_back(*text);
  next_tokens_.emplace_back();
  RunPlan last = plan;
  last.sample = samples_.size() - 1;
  has_own_text_ = !fault_in([&] {
    recording.measures = run(
        original_, last, [&](size_t, const SampleRun& done) { recording.runs.push_back(done); });
  });
  if (!has_own_text_) samples_.pop_back();
  recording.runs.resize(samples_.size());
}

Recording Trial::record(const Snapshot& model, const RunPlan& plan) {
  Recording recording{std::vector<SampleRun>(samples_.size())};
  recording.measures = run(
      model, plan, [&](size_t sample, const SampleRun& done) { recording.runs[sample] = done; });
  return recording;
}

std::vector<Run> Trial::runs_for(std::span<const size_t> samples, const RunPlan& plan) const {
  std::vector<Run> runs;
  for (const size_t sample : samples) {
    Run& run = runs.emplace_back(adapted(samples_[sample].arrays, plan));
    run.wants_outputs = plan.wants_outputs;
    if (plan.imposed == nullptr) continue;
    for (const TapResult& tap : plan.imposed->runs[sample].taps) run.imposed.push_back(tap.values);
  }
  return runs;
}

RunMeasures Trial::run(const Snapshot& model, const RunPlan& plan, const Visit& visit) {
  const auto session = backend_.open(model, plan.session, progress_);
  std::vector<size_t> order(plan.sample ? 1 : samples_.size());
  std::iota(order.begin(), order.end(), plan.sample.value_or(0));
  progress_.begin(progress_.status().stage, order.size());
  RunMeasures measures;
  std::vector<TimedRun> seconds;
  NamedArrays last_outputs;
  for (std::span<const size_t> left = order; !left.empty();) {
    const std::span batch =
        left.first(session->is_in_pieces() ? std::min(left.size(), samples_through_pieces) : 1);
    left = left.subspan(batch.size());
    std::vector<SampleRun> done;
    for (RunResult& result : session->run_all(runs_for(batch, plan), progress_))
      done.push_back({std::move(result)});
    if (decoder_ && decoder_->has_cache() && plan.wants_outputs && plan.imposed == nullptr)
      add_next_steps(*session, plan, batch, done);
    for (size_t i = 0; i < batch.size(); ++i) {
      if (plan.sample || counts_for_error(batch[i]))
        seconds.push_back({shapes_of(samples_[batch[i]]), done[i].seconds});
      visit(batch[i], done[i]);
      progress_.advance(1);
    }
    if (left.empty()) last_outputs = done.back().outputs;
  }
  measures.run_seconds = typical_seconds(seconds);
  if (plan.is_timed && !session->is_in_pieces() && !order.empty()) {
    const NamedArrays& inputs = samples_[order.back()].arrays;
    if (seconds.size() <= 4) measures.run_seconds = best_seconds(*session, inputs, plan);
    if (next_tokens_[order.back()].value_or(0) > 0)
      measures.token_seconds =
          best_seconds(*session, decoder_->next_step(inputs, last_outputs, 1), plan);
  }
  measures.load_seconds = session->load_seconds;
  measures.peak_bytes = session->peak_bytes;
  return measures;
}

double Trial::best_seconds(Session& session, NamedArrays inputs, const RunPlan& plan) {
  constexpr int most_runs = 7;
  constexpr double enough_seconds = 0.3;
  const Run run{.inputs = adapted(std::move(inputs), plan), .wants_outputs = false};
  double best = INFINITY;
  double spent = 0;
  for (int count = 0; count < most_runs && spent < enough_seconds; ++count) {
    const double seconds = session.run(run, progress_).seconds;
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

void Trial::add_next_steps(Session& session, const RunPlan& plan, std::span<const size_t> samples,
                           std::vector<SampleRun>& done) {
  const auto step = [&](int64_t tokens) {
    std::vector<Run> runs;
    runs.reserve(samples.size());
    for (size_t i = 0; i < samples.size(); ++i)
      runs.push_back({adapted(
          decoder_->next_step(samples_[samples[i]].arrays, done[i].outputs, tokens), plan)});
    for (size_t i = 0; const RunResult& result : session.run_all(runs, progress_)) {
      SampleRun& first = done[i++];
      first.next_logits = array_named(result.outputs, decoder_->logits());
      // A branch for the cache has now run.
      for (size_t tap = 0; tap < result.taps.size(); ++tap)
        first.taps[tap].hits += result.taps[tap].hits;
    }
  };
  if (const std::optional<int64_t> tokens = next_tokens_[samples[0]]) {
    if (*tokens > 0) step(*tokens);
    return;
  }
  // This is the original. Many take just one token beside a past, and some samples leave no room.
  int64_t taken = 0;
  for (const int64_t tokens : {next_step_tokens, int64_t{1}}) {
    try {
      if (taken == 0) step(tokens);
      if (taken == 0) taken = tokens;
    } catch (const ModelRejected&) {  // NOLINT(bugprone-empty-catch): the caches are then compared
                                      // as they are
    }
  }
  for (const size_t sample : samples) next_tokens_[sample] = taken;
}

}  // namespace tare
