#include "core/pipeline/precision_search.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/analysis/structure/layers.h"
#include "core/base/text.h"
#include "core/pipeline/allocation.h"
#include "core/pipeline/pass_runner.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/study.h"
#include "core/pipeline/verify.h"
#include "core/pipeline/verify_shapes.h"
#include "core/tensor/floats.h"

namespace tare {
namespace {

/// For each of the study's weights, what it gets.
using Assignment = std::vector<const StudiedOffer*>;

/// How much of a preset's bound its fast forms may use. Convolutions get more, because they gain
/// only if nearly all of them stay in 8 bits.
constexpr double bound_for_products = 0.09;
constexpr double bound_for_convolutions = 0.5;
/// In a budget, how much of the whole error they may be.
constexpr double error_for_speed = 0.2;

bool is_finite(const Tensor& tensor, Progress& progress) {
  std::atomic<bool> finite = true;
  for_each_float_block(tensor, progress, [&](uint64_t /*first*/, std::span<float> values) {
    const Extent extent = kernels().extent(values);
    if (extent.nans + extent.infinities > 0 || std::max(-extent.least, extent.most) > 1e30F)
      finite = false;
  });
  return finite;
}

Study begin_study(Outcome start, const Recipe& recipe, const WriteOptions& options,
                  Progress& progress) {
  Study study{start.model, recipe, searched_pass(recipe), std::move(start)};
  study.recipe.search->study = nullptr;
  PassRunner runner(study.base, recipe, options, progress);
  runner.run_before(study.pass);
  PrecisionSurvey survey = runner.survey(*study.pass);
  study.rules = survey.rules;
  const auto studied = [](const std::vector<Offer>& offers) {
    std::vector<StudiedOffer> all;
    all.reserve(offers.size());
    for (const Offer& offer : offers) all.push_back({offer});
    return all;
  };
  for (WeightOffers& each : survey.weights) {
    if (is_finite(*each.role.weight.tensor, progress))
      study.weights.push_back(
          {std::move(each.role), studied(each.ladder), each.usual, studied(each.fast)});
  }
  return study;
}

class Chooser {
 public:
  Chooser(Study& study, const Recipe& recipe, const WriteOptions& options, Progress& progress)
      : study_(study),
        recipe_(recipe),
        search_(recipe.search.value()),
        options_(options),
        progress_(progress),
        worker_({.runtime = search_.options.runtime, .interrupted = search_.options.skipped}),
        backend_(search_.options.backend != nullptr ? *search_.options.backend : worker_),
        is_budget_(study.rules.offers_narrower),
        bound_(bound_of(*study.pass, recipe.budget)),
        limit_(recipe.budget.size ? recipe.budget.size->of(study.base.before.file_bytes)
                                  : UINT64_MAX) {}

  Outcome choose(bool is_new) {
    if (is_new && is_budget_ && recipe_.budget.size) {
      if (std::optional<Outcome> settled = settled_by_size_alone()) return std::move(*settled);
    }
    if (is_new && !study_.weights.empty()) calibrate(study_, backend_, progress_);
    if (study_.is_forced_static() && !study_.weights.empty() && study_.ranges.empty()) {
      fail("int8.activations=signed takes its ranges from real inputs: {}",
           study_.failure.empty() ? "give two samples or more with --inputs" : study_.failure);
    }
    if ((!is_budget_ && !search_.raises) || study_.weights.empty())
      return finished(with_fast_forms(at_rung(&StudiedWeight::usual), INFINITY));

    if (!study_.has_errors) measure_ladders(study_, backend_, progress_);
    std::vector<std::vector<Allocation::Rung>> ladders;
    for (const StudiedWeight& weight : study_.weights) {
      std::vector<Allocation::Rung>& ladder = ladders.emplace_back();
      for (const StudiedOffer& offer : weight.ladder)
        ladder.push_back({offer.growth, offer.error.value()});
    }
    allocation_.emplace(std::move(ladders));
    if (!std::isfinite(bound_)) return fit_size();
    if (!study_.failure.empty())
      fail("the error cannot be measured, since the model does not run: {}", study_.failure);
    return fit_error();
  }

 private:
  Assignment at_rung(const std::function<size_t(const StudiedWeight&)>& rung_of) const {
    Assignment assignment;
    for (const StudiedWeight& weight : study_.weights)
      assignment.push_back(&weight.ladder[rung_of(weight)]);
    return assignment;
  }

  Assignment at_picks(const Allocation::Picks& picks) const {
    return at_rung(
        [&](const StudiedWeight& weight) { return picks[&weight - study_.weights.data()]; });
  }

  static double error_of(const Assignment& assignment) {
    double sum = 0;
    for (const StudiedOffer* offer : assignment) sum += offer->error.value_or(0);
    return sum;
  }

  int64_t estimated_bytes(const Assignment& assignment) const {
    auto sum = static_cast<int64_t>(study_.base.plan.total_bytes());
    for (const StudiedOffer* offer : assignment) sum += offer->growth;
    return sum;
  }

  /// Saves the minutes of a study if nothing need be rounded, or if nothing can fit.
  std::optional<Outcome> settled_by_size_alone() {
    // Estimates leave out what the passes after this one save, and the padding of data files.
    const auto is_near = [&](const Assignment& assignment, double share) {
      return static_cast<double>(estimated_bytes(assignment)) * share <=
             static_cast<double>(limit_);
    };
    const Assignment whole =
        at_rung([](const StudiedWeight& weight) { return weight.ladder.size() - 1; });
    if (!std::isfinite(bound_) && is_near(whole, 0.95)) {
      Outcome outcome = finished(whole);
      if (outcome.plan.total_bytes() <= limit_) {
        note(outcome, "The model fits without rounding.");
        return outcome;
      }
    }
    const Assignment smallest = at_rung([](const StudiedWeight& weight) {
      return std::ranges::min_element(weight.ladder, {}, &Offer::growth) - weight.ladder.begin();
    });
    if (is_near(smallest, 1.05)) return std::nullopt;
    Outcome outcome = finished(smallest);
    return outcome.plan.total_bytes() > limit_ ? std::optional(std::move(outcome)) : std::nullopt;
  }

  /// Gives the 8-bit weights their fast forms, those that save most work for their error first.
  Assignment with_fast_forms(Assignment assignment, double allowed) const {
    const double bound = std::min(bound_, find_pass("int8").max_error);
    for (const bool convolutions : {true, false}) {
      std::vector<size_t> order;
      double all_work = 0;
      for (size_t index = 0; index < assignment.size(); ++index) {
        const StudiedWeight& weight = study_.weights[index];
        if ((weight.role.readers[0].kind == WeightReader::Kind::convolution) != convolutions)
          continue;
        all_work += weight.work;
        if (!weight.fast.empty() && assignment[index]->scheme.bits == 8) order.push_back(index);
      }
      std::ranges::stable_sort(order, {}, [&](size_t index) {
        return study_.weights[index].fast[0].error.value() / (study_.weights[index].work + 1);
      });
      const double room =
          std::min(allowed, bound * (convolutions ? bound_for_convolutions : bound_for_products));
      Assignment faster = assignment;
      double error = 0;
      double work = 0;
      for (const size_t index : order) {
        const StudiedOffer& fast = study_.weights[index].fast[0];
        if (error + fast.error.value() > room) continue;
        error += fast.error.value();
        work += study_.weights[index].work;
        faster[index] = &fast;
      }
      // Each change between floats and integers costs a pass over the values, and another layout.
      if (convolutions && work < all_work * 0.7) continue;
      assignment = faster;
      allowed -= error;
    }
    return assignment;
  }

  Outcome laid_out(const Assignment& assignment) const {
    PrecisionPlan plan{.ranges = study_.ranges};
    for (size_t index = 0; index < assignment.size(); ++index) {
      plan.weights[study_.weights[index].role.weight.value] = {assignment[index]->scheme,
                                                               assignment[index]->rounded};
    }
    Outcome outcome = study_.base;
    PassRunner(outcome, recipe_, options_, progress_).run_from(study_.pass, &plan);
    return outcome;
  }

  Outcome fit_size() const {
    const auto base = static_cast<int64_t>(study_.base.plan.total_bytes());
    int64_t room = static_cast<int64_t>(std::min<uint64_t>(limit_, INT64_MAX / 2)) - base;
    const int64_t least = allocation_->curve()[0].bytes;
    for (int round = 0;; ++round) {
      Assignment assignment = at_picks(allocation_->within_bytes(room));
      assignment = with_fast_forms(assignment, error_of(assignment) * error_for_speed);
      Outcome outcome = laid_out(assignment);
      const auto excess = static_cast<int64_t>(outcome.plan.total_bytes() - limit_);
      const int64_t unforeseen =
          static_cast<int64_t>(outcome.plan.total_bytes()) - estimated_bytes(assignment);
      if (round == 0 && unforeseen < -static_cast<int64_t>(limit_ / 1000)) {
        room -= unforeseen;
      } else if (excess <= 0 || room < least) {
        return finished(assignment, std::move(outcome));
      } else {
        room = std::min(room, estimated_bytes(assignment) - base) - (excess << std::min(round, 20));
      }
    }
  }

  Outcome fit_error() {
    VerifyOptions options = search_.options;
    options.backend = &backend_;
    options.max_error = bound_;
    options.tolerance.reset();
    ResultToVerify judged = result_to_verify(History(study_.source));
    judged.max_error = bound_;
    if (saw_inputs() && search_.holds_out) judged.sample_use = SampleUse::held_out_only;
    const Snapshot original =
        comparable_start(History(study_.source).after(study_.base), progress_);
    Verifier verifier(original, judged, options, progress_);

    // The verification that follows may differ in the last digits.
    const double goal = bound_ * search_.aim * 0.99;
    const bool has_fast = std::ranges::any_of(
        study_.weights, [](const StudiedWeight& weight) { return !weight.fast.empty(); });
    struct Candidate {
      Assignment assignment;
      Outcome outcome;
      double error = 0;
    };
    std::optional<Candidate> best;
    std::map<Assignment, double> tried;
    // The predicted errors that are known to pass, and to fail.
    double passing = 0;
    double failing = INFINITY;
    double allowed = goal * 0.96;
    for (int round = 0; !best || (round < 5 && best->error < goal * 0.9); ++round) {
      Assignment assignment =
          at_picks(allocation_->within_error(allowed * (has_fast ? 1 - error_for_speed : 1)));
      assignment = with_fast_forms(assignment, allowed - error_of(assignment));
      const auto [entry, is_new] = tried.try_emplace(assignment);
      if (is_new) {
        Outcome outcome = laid_out(assignment);
        entry->second = verifier.error_of(outcome.model);
        const bool is_smaller =
            !best || outcome.plan.total_bytes() < best->outcome.plan.total_bytes();
        if ((entry->second <= goal && is_smaller) || allowed == 0)
          best = {assignment, std::move(outcome), entry->second};
      }
      if (allowed == 0) {
        if (!best) best = {assignment, laid_out(assignment), entry->second};
        break;
      }
      const double error = entry->second;
      (error <= goal ? passing : failing) = allowed;
      const double change = std::clamp(goal * 0.96 / std::max(error, 1e-30), 0.1, 10.0);
      allowed = error <= goal
                    ? allowed * change
                    : std::min(allowed, error_of(assignment)) * change * std::pow(0.9, round);
      if (allowed <= passing || allowed >= failing) allowed = (passing + failing) / 2;
      if (!best && round >= 8) allowed = 0;
    }
    Outcome outcome = finished(best->assignment, std::move(best->outcome));
    outcome.precision->scale_to(best->error);
    return outcome;
  }

  bool saw_inputs() const { return study_.inputs == Verification::Inputs::given; }

  void note(Outcome& outcome, std::string sentence) const {
    std::ranges::find(outcome.passes, study_.pass, &PassReport::pass)
        ->notes.push_back(std::move(sentence));
  }

  Outcome finished(const Assignment& assignment) const {
    return finished(assignment, laid_out(assignment));
  }

  Outcome finished(const Assignment& assignment, Outcome outcome) const {
    for (Step& step : outcome.steps) {
      if (step.pass == study_.pass) step.holds_out = saw_inputs() && search_.holds_out;
    }
    PrecisionReport& report = outcome.precision.emplace(study_.inputs);
    const bool is_measured = allocation_ && study_.failure.empty();
    const Model& model = *study_.base.model;
    const Layers layers(model, progress_);
    const double total = error_of(assignment);
    for (size_t index = 0; index < assignment.size(); ++index) {
      const StudiedWeight& weight = study_.weights[index];
      const Scheme& scheme = assignment[index]->scheme;
      WeightPrecision& row =
          report.weights.emplace_back(model.value(weight.role.weight.value).name,
                                      layers.path(layers.of(weight.role.readers[0].node)));
      row.values = weight.role.weight.tensor->count();
      for (const WeightReader& reader : weight.role.readers) row.readers.push_back(reader.node);
      std::tie(row.bits, row.block, row.form) =
          std::tuple(scheme.bits, scheme.block, form_name(scheme.form));
      if (is_measured) row.error_share = total > 0 ? assignment[index]->error.value() / total : 0;
      row.is_raised = !is_budget_ && scheme.bits > weight.ladder[weight.usual].scheme.bits;
    }
    if (is_measured) {
      report.predicted_error = total;
      const int64_t offset = static_cast<int64_t>(outcome.plan.total_bytes()) -
                             estimated_bytes(assignment) +
                             static_cast<int64_t>(study_.base.plan.total_bytes());
      for (const Allocation::Rung& point : allocation_->curve())
        report.curve.push_back({static_cast<uint64_t>(offset + point.bytes), point.error});
    }
    add_notes(outcome, assignment);
    return outcome;
  }

  void add_notes(Outcome& outcome, const Assignment& assignment) const {
    std::vector<std::string> raised;
    for (const WeightPrecision& row : outcome.precision->weights) {
      if (row.is_raised) raised.push_back(fmt::format("\"{}\" ({} bits)", row.name, row.bits));
    }
    constexpr size_t most_named = 6;
    if (!raised.empty()) {
      note(
          outcome,
          fmt::format("To keep the error under {:g}, {} more bits: {}{}.", bound_,
                      counted(raised.size(), "weight has", "weights have"),
                      fmt::join(std::span(raised).first(std::min(most_named, raised.size())), ", "),
                      raised.size() > most_named ? " and others" : ""));
    }
    const auto is_fast = [](const StudiedOffer* offer) {
      return offer->scheme.form == Scheme::Form::signed_dynamic;
    };
    if (!study_.failure.empty()) {
      note(outcome, fmt::format("The model could not be run to choose its precisions{}: {}.",
                                is_budget_ ? ", so they follow from the weights alone" : "",
                                study_.failure));
    } else if (search_.options.inputs.is_given() && study_.inputs && !saw_inputs()) {
      note(outcome,
           "The one given sample is kept for verification. Give several to calibrate on them.");
    } else if (study_.inputs == Verification::Inputs::generated &&
               (allocation_ || std::ranges::any_of(assignment, is_fast))) {
      note(outcome,
           "Forms and bits were chosen on generated inputs. Real ones, given with --inputs, "
           "choose more surely and round better.");
    }
  }

  Study& study_;
  const Recipe& recipe_;
  const Search& search_;
  const WriteOptions& options_;
  Progress& progress_;
  WorkerBackend worker_;
  Backend& backend_;
  bool is_budget_;
  double bound_;
  uint64_t limit_;
  std::optional<Allocation> allocation_;
};

}  // namespace

const Pass* searched_pass(const Recipe& recipe) {
  const auto found = std::ranges::find(recipe.passes, true, &Pass::takes_precision_plan);
  return found == recipe.passes.end() || !recipe.search || recipe.pricing != nullptr ? nullptr
                                                                                     : *found;
}

Outcome search_precisions(Outcome start, const Recipe& recipe, const WriteOptions& options,
                          Progress& progress) {
  const std::shared_ptr<const Study>& known = recipe.search->study;
  const bool is_new = !known || !known->holds_for(start.model, recipe);
  const std::filesystem::path target = start.plan.target;
  const auto study = std::make_shared<Study>(
      is_new ? begin_study(std::move(start), recipe, options, progress) : *known);
  if (!is_new) {
    // These may point into an earlier request, and the result may now go elsewhere.
    study->recipe.search->options = recipe.search->options;
    study->base.plan = plan_write(study->base.model, target, options);
  }
  Outcome outcome = Chooser(*study, recipe, options, progress).choose(is_new);
  // One that was settled by its size alone has learned nothing.
  if (!study->rules.offers_narrower || study->has_errors) outcome.study = study;
  return outcome;
}

}  // namespace tare
