#include "core/pipeline/study.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/analysis/cost/cost.h"
#include "core/base/parallel.h"
#include "core/measure/probe.h"
#include "core/passes/precision/static_int8.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/lossy.h"

namespace tare {
namespace {

// How many multiply-adds the probes may take. Two cores do about 6e10 a second. Counting work, and
// not time, keeps the result the same from run to run.
constexpr double work_for_fast_forms = 5e11;
constexpr double work_for_a_bound = 1.5e12;
constexpr double work_for_a_budget = 4.5e12;
/// Reading a weight from memory takes about as long as multiplying this many rows by it.
constexpr double rows_of_overhead = 30;
/// What a run costs beside its products, in the same unit.
constexpr double work_of_a_request = 2e8;
constexpr double work_of_a_node = 5e5;
constexpr size_t most_probe_samples = 8;
/// An error of 1 is another model, so larger ones say no more than "very large".
constexpr double ruinous_error = 100;

bool is_static(const Offer& offer) {
  return offer.scheme.form == Scheme::Form::static_inputs;
}

class Learner {
 public:
  Learner(Study& study, Backend& backend, Progress& progress)
      : study_(study),
        snapshot_(study.base.model),
        model_(*snapshot_),
        search_(study.recipe.search.value()),
        backend_(backend),
        progress_(progress) {}

  void calibrate() {
    const bool is_budget = study_.rules.offers_narrower;
    const bool is_given = search_.options.inputs.is_given();
    const auto has_fast = [](const StudiedWeight& weight) {
      return std::ranges::any_of(weight.fast, std::not_fn(is_static));
    };
    if (study_.rules.form ||
        (!is_budget && !is_given && std::ranges::none_of(study_.weights, has_fast)))
      return drop_static_offers();
    SearchSamples found = find_samples(is_budget ? 3072 : 256);
    study_.is_calibrated =
        found.origin == Verification::Inputs::given || (is_budget && found.is_real());
    if (!study_.is_calibrated) drop_static_offers();

    // Rounding fits the samples that it has seen, so probes take others if there are enough.
    const size_t probed = study_.probe_samples.size();
    if (found.samples.size() >= 6 * probed && is_budget)
      found.samples.erase(found.samples.begin(),
                          found.samples.begin() + std::ssize(study_.probe_samples));
    if (study_.is_calibrated) round_with_data(found.samples);
    measure_fast_forms();
  }

  void measure_ladders() {
    if (!study_.inputs) find_samples(256);
    std::vector<std::vector<double>> own = own_errors();
    const std::vector<size_t> stand_ins = choose_stand_ins(
        all_weights(), study_.rules.offers_narrower ? work_for_a_budget : work_for_a_bound);
    Prober prober = open_prober({});
    progress_.begin("Measuring each weight's effect", study_.weights.size());
    // By weight: how much larger its error is at the outputs than in itself.
    std::vector<std::optional<double>> gains(study_.weights.size());
    for (size_t index = 0; index < gains.size(); ++index) {
      StudiedWeight& weight = study_.weights[index];
      if (stand_ins[index] == index && prober.can_replace(weight.role.weight.value))
        gains[index] = measure_gain(prober, weight, own[index]);
      progress_.advance(1);
    }
    for (size_t index = 0; index < gains.size(); ++index) gains[index] = gains[stand_ins[index]];
    predict(own, gains);
  }

  /// Takes every weight to matter as much as any other.
  void guess_ladders() {
    predict(own_errors(), std::vector<std::optional<double>>(study_.weights.size()));
  }

 private:
  std::vector<size_t> all_weights() const {
    std::vector<size_t> all(study_.weights.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  const Node& first_reader(const StudiedWeight& weight) const {
    return model_.node(weight.role.readers[0].node);
  }

  void drop_static_offers() {
    for (StudiedWeight& weight : study_.weights) std::erase_if(weight.fast, is_static);
  }

  /// Also sets the work of each weight, and chooses as many probe samples as the work allows.
  SearchSamples find_samples(int64_t own_tokens) {
    SearchSamples found = search_samples(snapshot_, search_.options.inputs,
                                         {search_.holds_out, own_tokens}, backend_, progress_);
    study_.inputs = found.origin;
    const double allowed = (study_.rules.offers_narrower ? work_for_a_budget : work_for_a_bound) /
                           static_cast<double>(study_.weights.size());
    // Samples are often sorted by kind, so the first few would all be alike.
    const size_t step = std::max<size_t>(1, found.samples.size() / most_probe_samples);
    for (size_t index = 1; index < most_probe_samples && index * step < found.samples.size();
         ++index)
      std::swap(found.samples[index], found.samples[index * step]);

    const std::optional<Decoder> decoder = Decoder::find(snapshot_);
    const double tokens = std::clamp(allowed / read_elements() - rows_of_overhead, 32.0, 256.0);
    for (Sample sample : found.samples) {
      if (decoder) sample.arrays = decoder->shortened(sample.arrays, static_cast<int64_t>(tokens));
      if (study_.probe_samples.empty()) set_work(sample);
      study_.probe_samples.push_back(std::move(sample));
      const auto count = static_cast<double>(study_.probe_samples.size());
      if (count == most_probe_samples || (count + 1) * work_of_a_run() > allowed) break;
    }
    return found;
  }

  void set_work(const Sample& sample) {
    const CostEstimate cost = estimate_cost(model_, sizes_of(model_, sample), progress_);
    // Where sizes depend on the data, only a run tells them.
    std::set<ValueId> unknown;
    for (const StudiedWeight& weight : study_.weights) {
      for (const WeightReader& reader : weight.role.readers) {
        if (cost.nodes[reader.node.index].lacks_multiply_adds)
          unknown.insert(other_operand(reader));
      }
    }
    Activations seen;
    if (!unknown.empty())
      seen = observe(snapshot_, std::vector(unknown.begin(), unknown.end()), {&sample, 1}, backend_,
                     progress_)[0];
    for (StudiedWeight& weight : study_.weights) {
      for (const WeightReader& reader : weight.role.readers) {
        double from_run = 0;
        for (const TensorPtr& input : seen[other_operand(reader)]) {
          if (input->dims.size() < 2 || input->count() == 0) continue;
          const bool is_convolution = reader.kind == WeightReader::Kind::convolution;
          const uint64_t rows =
              input->count() / (is_convolution ? input->dims[1] : input->dims.back());
          from_run += static_cast<double>(rows * weight.role.weight.tensor->count());
        }
        weight.work +=
            std::max(from_run, static_cast<double>(cost.nodes[reader.node.index].multiply_adds));
      }
    }
  }

  ValueId other_operand(const WeightReader& reader) const {
    return model_.node(reader.node).input(reader.input == 0 ? 1 : 0);
  }

  double read_elements() const {
    double count = 1;
    for (const StudiedWeight& weight : study_.weights) {
      if (!weight.role.readers[0].is_lookup())
        count += static_cast<double>(weight.role.weight.tensor->count());
    }
    return count;
  }

  double work_of_a_run() const {
    double work = work_of_a_request + work_of_a_node * static_cast<double>(model_.node_count()) +
                  rows_of_overhead * read_elements();
    for (const StudiedWeight& weight : study_.weights) work += weight.work;
    return work;
  }

  void round_with_data(std::span<const Sample> samples) {
    std::set<NodeId> statics;
    std::set<ValueId> wanted;
    uint64_t bytes = 0;
    for (const StudiedWeight& weight : study_.weights) {
      if (std::ranges::any_of(weight.fast, is_static)) statics.insert(weight.role.readers[0].node);
      if (!can_calibrate(model_, weight.role)) continue;
      wanted.insert(first_reader(weight).input(0));
      bytes += weight.role.weight.tensor->bytes();
    }
    const std::vector<ValueId> ranged =
        StaticValues(model_, statics, study_.is_forced_static()).values();
    wanted.insert(ranged.begin(), ranged.end());
    Activations all;
    for (const Activations& sample : observe(snapshot_, std::vector(wanted.begin(), wanted.end()),
                                             samples, backend_, progress_)) {
      for (const auto& [value, hits] : sample)
        std::ranges::copy(hits, std::back_inserter(all[value]));
    }

    progress_.begin("Finding ranges", ranged.size());
    std::vector<ValueRange> ranges(ranged.size());
    for (const ValueId value : ranged) all.try_emplace(value);
    parallel_for(ranged.size(), [&](size_t index) {
      ranges[index] = best_range(all.at(ranged[index]), study_.is_forced_static());
      progress_.advance(1);
    });
    for (size_t index = 0; index < ranged.size(); ++index)
      study_.ranges[ranged[index]] = ranges[index];

    progress_.begin("Rounding the weights to fit their inputs", bytes);
    // Neighbours often share their input, as an attention's three products do.
    std::optional<ErrorFeedback> feedback;
    ValueId shared_input;
    for (StudiedWeight& weight : study_.weights) {
      if (!can_calibrate(model_, weight.role)) continue;
      const Node& reader = first_reader(weight);
      if (reader.is("Conv") || reader.input(0) != shared_input) {
        feedback.reset();
        feedback = ErrorFeedback::from(
            input_statistics(reader, weight.role.weight.tensor->dims,
                             WeightMatrix(weight.role).length(), all[reader.input(0)], progress_),
            progress_);
      }
      shared_input = reader.is("Conv") ? ValueId() : reader.input(0);
      if (feedback) round_offers(weight, *feedback);
    }
  }

  void round_offers(StudiedWeight& weight, const ErrorFeedback& feedback) {
    std::vector<StudiedOffer*> offers;
    for (StudiedOffer& offer : weight.ladder) {
      if (offer.scheme.can_be_calibrated()) offers.push_back(&offer);
    }
    // The fast forms have the same levels.
    if (!weight.fast.empty()) offers.push_back(weight.fast.data());
    std::vector<Scheme> schemes(offers.size());
    std::ranges::transform(offers, schemes.begin(), &Offer::scheme);
    std::vector<RoundedWeight> results =
        calibrate_weight(model_, weight.role, schemes, feedback, progress_);
    for (size_t index = 0; index < offers.size(); ++index)
      offers[index]->rounded = std::move(results[index]);
    for (StudiedOffer& offer : weight.fast) offer.rounded = offers.back()->rounded;
  }

  RoundedWeight rounded(const StudiedWeight& weight, const StudiedOffer& offer) const {
    if (offer.rounded) return *offer.rounded;
    Progress unreported;
    progress_.check();
    return round_weight(model_, weight.role, offer.scheme, unreported).value();
  }

  /// The weight as a runtime would see it.
  Perturbation with_offer(const StudiedWeight& weight, const StudiedOffer& offer) const {
    const TensorPtr& source = weight.role.weight.tensor;
    const TensorPtr values = offer.scheme.is_quantized()
                                 ? restored(weight.role, offer.scheme, rounded(weight, offer))
                                 : converted(rounded_to_half(source).tensor, source->type);
    return {{{weight.role.weight.value, values}}};
  }

  /// Noise power over signal power, in the weight itself.
  double own_error(const StudiedWeight& weight, const StudiedOffer& offer) const {
    if (offer.scheme.form == Scheme::Form::unchanged) return 0;
    // Rounding to 11 significant bits.
    if (offer.scheme.form == Scheme::Form::half) return 4e-8;
    Progress unreported;
    const double error =
        rounded(weight, offer).data.levels.loss->measure(unreported).relative_error;
    // MatMulNBits rounds its input as finely as these weights.
    const bool rounds_input = offer.scheme.form == Scheme::Form::nbits && offer.scheme.bits == 8;
    return error * error * (rounds_input ? 2 : 1);
  }

  std::vector<std::vector<double>> own_errors() {
    progress_.begin("Rounding the weights", study_.weights.size());
    std::vector<std::vector<double>> errors;
    for (const StudiedWeight& weight : study_.weights) {
      std::vector<double>& own = errors.emplace_back();
      for (const StudiedOffer& offer : weight.ladder) own.push_back(own_error(weight, offer));
      progress_.advance(1);
    }
    return errors;
  }

  /// For each of these weights, the one whose measurement stands for it: itself, if the work
  /// allows. Otherwise every few of one shape share a measurement.
  std::vector<size_t> choose_stand_ins(const std::vector<size_t>& indices, double allowed) const {
    const double needed =
        work_of_a_run() * static_cast<double>(study_.probe_samples.size() * indices.size());
    const auto stride = static_cast<size_t>(std::max(1.0, std::ceil(needed / allowed - 0.25)));
    std::vector<size_t> stand_ins(study_.weights.size());
    std::map<std::pair<Dims, std::string>, std::vector<size_t>> kinds;
    for (const size_t index : indices) {
      const StudiedWeight& weight = study_.weights[index];
      std::vector<size_t>& alike =
          kinds[{weight.role.weight.tensor->dims, first_reader(weight).op_type}];
      alike.push_back(index);
      stand_ins[index] = alike[(alike.size() - 1) / stride * stride];
    }
    return stand_ins;
  }

  Prober open_prober(std::vector<Tap> taps) {
    std::vector<ValueId> values;
    values.reserve(study_.weights.size());
    for (const StudiedWeight& weight : study_.weights) values.push_back(weight.role.weight.value);
    // Which choices a change reaches is told by a result in which every weight has changed.
    Editor editor(snapshot_);
    for (const StudiedWeight& weight : study_.weights) {
      const Tensor& tensor = *weight.role.weight.tensor;
      const auto zeros = [](uint64_t /*offset*/, std::span<std::byte> out) {
        std::ranges::fill(out, std::byte{0});
      };
      editor.set_tensor(
          weight.role.weight.value,
          with_data(tensor, generated_payload(tensor.bytes(), 1, chunk_bytes, zeros)));
    }
    const Choices choices =
        find_choices(Pairing(snapshot_, std::move(editor).finish().model, progress_), progress_);
    return {snapshot_,
            values,
            std::move(taps),
            choices,
            study_.probe_samples,
            search_.options.measures,
            backend_,
            progress_};
  }

  /// Measures the usual offer, and wider ones as long as the error is too large to grow in step
  /// with the weight's own. Nothing if the weight had no effect, as in a branch that did not run.
  std::optional<double> measure_gain(Prober& prober, StudiedWeight& weight,
                                     std::span<const double> own) const {
    constexpr double saturated = 0.3;
    std::optional<double> gain;
    for (size_t rung = weight.usual; rung + 1 < weight.ladder.size(); ++rung) {
      StudiedOffer& offer = weight.ladder[rung];
      const double error = std::min(ruinous_error, prober.error_of(with_offer(weight, offer)));
      if (error <= 0 || own[rung] <= 0) break;
      offer.error = std::max(offer.error.value_or(0), error);
      if (!gain) {
        for (size_t narrower = 0; narrower < rung; ++narrower)
          weight.ladder[narrower].error = error * own[narrower] / own[rung];
      }
      gain = error / own[rung];
      if (error < saturated) break;
    }
    return gain;
  }

  void predict(const std::vector<std::vector<double>>& own,
               const std::vector<std::optional<double>>& gains) {
    std::vector<double> known;
    for (const std::optional<double>& gain : gains) {
      if (gain) known.push_back(*gain);
    }
    std::ranges::sort(known);
    const double typical = known.empty() ? 1 : known[known.size() / 2];
    for (size_t index = 0; index < gains.size(); ++index) {
      for (size_t rung = 0; StudiedOffer & offer : study_.weights[index].ladder) {
        if (!offer.error) offer.error = gains[index].value_or(typical) * own[index][rung];
        ++rung;
      }
    }
    study_.has_errors = true;
  }

  /// The values that a fast form rounds: each reader's input, and a static convolution's result.
  std::vector<Tap> rounded_places(const StudiedWeight& weight) const {
    std::vector<Tap> places;
    places.reserve(weight.role.readers.size() + 1);
    for (const WeightReader& reader : weight.role.readers)
      places.push_back({.value = model_.node(reader.node).input(0), .reader = reader.node});
    if (first_reader(weight).is("Conv") && !study_.is_forced_static()) {
      // One that the next convolutions read is counted there.
      const ValueId result = result_of(model_, weight.role.readers[0].node);
      if (std::ranges::none_of(model_.value(result).uses,
                               [&](const Use& use) { return model_.node(use.node).is("Conv"); }))
        places.push_back({.value = result});
    }
    return places;
  }

  void measure_fast_forms() {
    std::vector<size_t> indices = all_weights();
    std::erase_if(indices, [&](size_t index) { return study_.weights[index].fast.empty(); });
    if (indices.empty()) return;
    // Each weight takes about two probes.
    const double allowed = work_for_fast_forms / 2;
    const auto affordable =
        static_cast<size_t>(allowed / work_of_a_run() / static_cast<double>(indices.size()));
    const std::vector<Sample> all_samples = study_.probe_samples;
    study_.probe_samples.resize(std::clamp<size_t>(affordable, 1, all_samples.size()));
    const std::vector<size_t> stand_ins = choose_stand_ins(indices, allowed);

    std::vector<Tap> taps;
    std::map<size_t, std::pair<size_t, size_t>> taps_of;
    std::set<ValueId> values;
    for (const size_t index : indices) {
      if (stand_ins[index] != index) continue;
      const std::vector<Tap> places = rounded_places(study_.weights[index]);
      taps_of[index] = {taps.size(), places.size()};
      for (const Tap& place : places) values.insert(taps.emplace_back(place).value);
    }
    std::vector<Activations> seen = observe(snapshot_, std::vector(values.begin(), values.end()),
                                            study_.probe_samples, backend_, progress_);
    study_.probe_samples.resize(seen.size());
    Prober prober = open_prober(taps);
    study_.probe_samples = all_samples;

    progress_.begin("Measuring the integer kernels", indices.size());
    for (const size_t index : indices) {
      StudiedWeight& weight = study_.weights[index];
      if (stand_ins[index] == index) {
        for (StudiedOffer& offer : weight.fast)
          offer.error = fast_error(prober, weight, offer, taps, taps_of[index], seen);
        // Other inputs may pass a static range, so it has to win clearly.
        weight.fast = {std::ranges::min(weight.fast, {}, [](const StudiedOffer& offer) {
          return offer.error.value() * (is_static(offer) ? 1.5 : 1);
        })};
      } else {
        const StudiedOffer& model = study_.weights[stand_ins[index]].fast[0];
        std::erase_if(weight.fast,
                      [&](const Offer& offer) { return offer.scheme != model.scheme; });
        for (StudiedOffer& offer : weight.fast) offer.error = model.error;
      }
      progress_.advance(1);
    }
  }

  double fast_error(Prober& prober, const StudiedWeight& weight, const StudiedOffer& offer,
                    std::span<const Tap> taps, std::pair<size_t, size_t> own_taps,
                    std::span<Activations> seen) const {
    double sum = 0;
    for (size_t tap = own_taps.first; tap < own_taps.first + own_taps.second; ++tap) {
      Perturbation change = tap == own_taps.first ? with_offer(weight, offer) : Perturbation();
      change.tap = tap;
      for (Activations& sample : seen) {
        std::vector<TensorPtr>& hits = change.imposed.emplace_back(sample[taps[tap].value]);
        for (TensorPtr& hit : hits) {
          const ValueRange range =
              is_static(offer) ? study_.ranges.at(taps[tap].value) : whole_range({&hit, 1});
          hit = ActivationGrid(range, study_.is_forced_static()).round(*hit);
        }
      }
      sum += prober.error_of(change);
    }
    // What had no effect did not run, and nothing shows that it is safe.
    return sum > 0 ? std::min(sum, ruinous_error) : ruinous_error;
  }

  Study& study_;
  Snapshot snapshot_;
  const Model& model_;
  const Search& search_;
  Backend& backend_;
  Progress& progress_;
};

/// Returns whether `work` got through.
bool attempt_runs(Study& study, Progress& progress, const std::function<void()>& work) {
  if (!study.failure.empty()) return false;
  try {
    work();
    return true;
  } catch (const Cancelled&) {
    progress.check();
    study.failure = "running it was skipped";
  } catch (const Error& error) {
    study.failure = error.what();
  }
  return false;
}

}  // namespace

bool Study::holds_for(const Snapshot& model, const Recipe& other) const {
  const VerifyOptions& ours = recipe.search->options;
  const VerifyOptions& theirs = other.search->options;
  return model == source && other.passes == recipe.passes && other.keep == recipe.keep &&
         other.options == recipe.options && other.target == recipe.target &&
         other.search->holds_out == recipe.search->holds_out && ours.inputs == theirs.inputs &&
         ours.runtime == theirs.runtime && ours.measures == theirs.measures && failure.empty();
}

void calibrate(Study& study, Backend& backend, Progress& progress) {
  attempt_runs(study, progress, [&] { Learner(study, backend, progress).calibrate(); });
  for (StudiedWeight& weight : study.weights) {
    std::erase_if(weight.fast, [](const StudiedOffer& offer) { return !offer.error; });
    if (study.is_forced_static() && !weight.fast.empty())
      weight.ladder[weight.usual] = std::exchange(weight.fast, {})[0];
  }
}

void measure_ladders(Study& study, Backend& backend, Progress& progress) {
  Learner learner(study, backend, progress);
  if (!attempt_runs(study, progress, [&] { learner.measure_ladders(); })) learner.guess_ladders();
}

}  // namespace tare
