#include "core/measure/error_meter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/ir/queries.h"
#include "core/measure/inputs/model_inputs.h"
#include "core/measure/kernels.h"
#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// A tensor as rows of classes.
class ScoreRows {
 public:
  ScoreRows(const Dims& dims, std::optional<int64_t> chosen) {
    const int64_t rank = std::ssize(dims);
    // A map of classes is batch × class × height × width.
    int64_t axis = chosen.value_or(rank >= 4 ? 1 : -1);
    axis = std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, std::max<int64_t>(0, rank - 1));
    for (int64_t i = 0; i < rank; ++i) (i < axis ? outer : i == axis ? classes : inner) *= dims[i];
  }

  /// The `inner` rows of one outer index, one after the other.
  std::vector<float> read(const Tensor& tensor, uint64_t index) const {
    std::vector<float> block(classes * inner);
    read_floats(tensor, index * block.size(), block);
    if (inner == 1) return block;
    std::vector<float> rows(block.size());
    for (size_t i = 0; i < block.size(); ++i) rows[i % inner * classes + i / inner] = block[i];
    return rows;
  }

  uint64_t outer = 1;
  uint64_t classes = 1;
  uint64_t inner = 1;
};

bool sums_to_one(std::span<const float> row) {
  return std::ranges::all_of(row, [](float value) { return value >= 0; }) &&
         std::abs(std::accumulate(row.begin(), row.end(), 0.0) - 1) < 0.02;
}

double ratio(double noise, double signal) {
  return noise == 0 ? 0 : signal > 0 ? noise / signal : 1;
}

/// Whether both stand for "masked". Two large numbers that are merely far apart do not.
bool are_masks(double ours, double theirs) {
  constexpr double beyond_any_value = 1e8;
  return std::max(ours, theirs) <= -least_mask_size &&
         (ours <= -beyond_any_value || std::abs(theirs - ours) <= -ours / 100);
}

/// The power that the rows would lose if each had a mean of 0. A flat row keeps its own.
double power_of_row_means(const Tensor& tensor) {
  constexpr int64_t least_width = 4;
  if (tensor.dims.empty() || tensor.dims.back() < least_width) return 0;
  std::vector<double> row(tensor.dims.back());
  double power = 0;
  for (uint64_t first = 0; first < tensor.count(); first += row.size()) {
    read_numbers(tensor, first, row);
    const auto [least, most] = std::ranges::minmax(row);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    if (std::isfinite(sum) && least < most && least > -least_mask_size)
      power += sum * sum / static_cast<double>(row.size());
  }
  return power;
}

bool passes_scores_on(const Node& node) {
  return node.is("Identity") || node.is("Cast") || node.is("QuantizeLinear") ||
         node.is("DequantizeLinear");
}

bool is_last_product(const Model& model, const Node& node) {
  if (node.is("Gemm")) return node.input(2) && is_weight(model, node.input(1));
  return node.is("Add") && std::ranges::any_of(node.inputs, [&](ValueId term) {
           const NodeId product = term ? model.value(term).producer : NodeId{};
           return product && model.node(product).is("MatMul") &&
                  is_weight(model, model.node(product).input(1));
         });
}

}  // namespace

ScoreHint score_hint(const Model& model, ValueId output) {
  const std::string& name = model.value(output).name;
  NodeId source = model.value(output).producer;
  while (source && passes_scores_on(model.node(source)) && model.node(source).input(0))
    source = model.value(model.node(source).input(0)).producer;
  if (source && (model.node(source).is("Softmax") || model.node(source).is("LogSoftmax"))) {
    const Attribute* axis = model.node(source).attribute("axis");
    return {true, false, axis && !axis->integers.empty() ? axis->integers[0] : -1};
  }
  // Each class of a sigmoid stands alone.
  if (source && model.node(source).is("Sigmoid")) return {};
  if (mentions_any(name, {"logit", "prob"})) return {true};
  const bool is_other =
      mentions_any(name, {"embed", "feature", "hidden", "pool", "box", "state", "mel"});
  return {source && !is_other && is_last_product(model, model.node(source)), true, -1};
}

void ErrorMeter::decide(const Tensor& reference, Progress& progress) {
  measure_ = holds_labels(reference.type) ? Measure::labels : Measure::noise;
  const ScoreRows rows(reference.dims, hint_.axis);
  if (!hint_.may_be_scores || !is_floating(reference.type) || rows.classes < 2) return;
  if (hint_.is_weak) {
    constexpr float largest_logit = 100;
    const auto is_large = [](float value) { return std::abs(value) > largest_logit; };
    if (reference.dims.size() != 2 || std::ranges::any_of(rows.read(reference, 0), is_large))
      return;
  }
  // Where all classes are about as likely, any model with small outputs has a small divergence.
  ErrorMeter alone(hint_, Measure::scores);
  alone.add(reference, reference, progress);
  const double flat = std::log(rows.classes);
  const double information = flat - alone.entropy_ / static_cast<double>(alone.count_);
  if (information >= std::min(0.5, flat / 4)) measure_ = Measure::scores;
}

double ErrorMeter::add(const Tensor& reference, const Tensor& found, Progress& progress) {
  if (reference.count() == 0) return 0;
  if (!measure_) decide(reference, progress);
  if (!is_numeric(reference)) measure_ = Measure::labels;
  if (measure_ == Measure::labels) return add_labels(reference, found);
  return measure_ == Measure::scores ? add_scores(reference, found, progress)
                                     : add_noise(reference, found, progress);
}

double ErrorMeter::add_scores(const Tensor& reference, const Tensor& found, Progress& progress) {
  const ScoreRows rows(reference.dims, hint_.axis);
  if (!are_probabilities_) {
    const std::vector<float> first = rows.read(reference, 0);
    are_probabilities_ = sums_to_one(std::span(first).first(rows.classes));
  }
  const bool takes_logs = *are_probabilities_;
  const auto logits = [&](const Tensor& tensor, uint64_t index) {
    std::vector<float> values = rows.read(tensor, index);
    // Below this, a float16 rounds a probability to 0.
    for (size_t i = 0; takes_logs && i < values.size(); ++i)
      values[i] = std::log(std::max(values[i], 0x1p-25F));
    return values;
  };
  std::vector<RowDivergence> all(rows.outer * rows.inner);
  std::vector<Deviation> moves(rows.outer);
  parallel_for(rows.outer, [&](size_t index) {
    progress.check();
    const std::vector<float> ours = logits(reference, index);
    const std::vector<float> theirs = logits(found, index);
    if (!takes_logs) moves[index] = kernels().deviation(ours, theirs);
    for (size_t row = 0; row < rows.inner; ++row) {
      const std::span a = std::span(ours).subspan(row * rows.classes, rows.classes);
      const std::span b = std::span(theirs).subspan(row * rows.classes, rows.classes);
      RowDivergence& own = all[index * rows.inner + row];
      own = row_divergence(a, b);
      // A softmax would not see that probabilities no longer add up.
      if (takes_logs) {
        const auto total = [](double sum, float value) { return sum + std::exp(value); };
        own.divergence += std::pow(std::log(std::accumulate(b.begin(), b.end(), 0.0, total) /
                                            std::accumulate(a.begin(), a.end(), 0.0, total)),
                                   2);
      }
    }
  });
  for (const Deviation& move : moves)
    power_ = {power_.noise + move.squared_error, power_.signal + move.squared_size};
  double sum = 0;
  for (const RowDivergence& row : all) {
    // New NaNs are counted apart, and old ones say nothing.
    if (!std::isfinite(row.divergence)) continue;
    sum += std::max(0.0, row.divergence);
    entropy_ += row.entropy;
    changed_ += row.keeps_best ? 0 : 1;
    ++count_;
  }
  divergence_ += sum;
  return sum / static_cast<double>(all.size());
}

double ErrorMeter::add_noise(const Tensor& reference, const Tensor& found, Progress& progress) {
  constexpr int64_t most_slices = 1 << 16;
  Dims dims = reference.dims;
  if (dims.empty()) dims = {1};
  // The first axis is the batch, or the items of a list.
  std::vector<std::pair<Slices*, uint64_t>> axes;
  uint64_t stride = 1;
  for (size_t axis = dims.size() - 1; axis > 0; stride *= dims[axis--]) {
    Slices& slices =
        slices_.try_emplace(axis, dims[axis] <= most_slices ? dims[axis] : 0).first->second;
    if (std::ssize(slices) != dims[axis]) slices.clear();
    if (slices.size() > 1) axes.emplace_back(&slices, stride);
  }
  Slices* columns =
      !axes.empty() && axes[0].second == 1 && dims.back() > 1 ? axes[0].first : nullptr;
  if (columns != nullptr) axes.erase(axes.begin());

  Power own;
  std::vector<double> ours(std::min(block_floats, reference.count()));
  std::vector<double> theirs(ours.size());
  const uint64_t width = dims.back();
  for (uint64_t first = 0; first < reference.count(); first += ours.size()) {
    progress.check();
    const size_t count = std::min(ours.size(), reference.count() - first);
    read_numbers(reference, first, std::span(ours).first(count));
    read_numbers(found, first, std::span(theirs).first(count));
    for (size_t at = 0; at < count;) {
      const uint64_t start = first + at;
      Power row;
      for (uint64_t column = start % width; column < width && at < count; ++column, ++at) {
        const double gap = theirs[at] - ours[at];
        if (are_masks(ours[at], theirs[at])) continue;
        has_lost_infinity_ |=
            std::isinf(ours[at]) && std::copysign(1.0, ours[at]) * theirs[at] < least_mask_size;
        if (!std::isfinite(gap)) continue;
        is_within_unit_ &= ours[at] >= 0 && ours[at] <= 1;
        row.noise += gap * gap;
        row.signal += ours[at] * ours[at];
        if (columns == nullptr) continue;
        (*columns)[column].noise += gap * gap;
        (*columns)[column].signal += ours[at] * ours[at];
      }
      for (const auto& [slices, step] : axes) {
        Power& slice = (*slices)[start / step % slices->size()];
        slice = {slice.noise + row.noise, slice.signal + row.signal};
      }
      own = {own.noise + row.noise, own.signal + row.signal};
    }
  }
  if (hint_.is_chosen_from) own.signal = std::max(0.0, own.signal - power_of_row_means(reference));
  power_ = {power_.noise + own.noise, power_.signal + own.signal};
  count_ += reference.count();
  return ratio(own.noise, own.signal);
}

double ErrorMeter::add_labels(const Tensor& reference, const Tensor& found) {
  const auto count_unequal = [](const auto& ours, const auto& theirs) {
    return std::inner_product(ours.begin(), ours.end(), theirs.begin(), uint64_t{0}, std::plus(),
                              std::not_equal_to());
  };
  const uint64_t changed = reference.type == ElementType::string
                               ? count_unequal(string_items(reference), string_items(found))
                               : count_unequal(read_numbers(reference), read_numbers(found));
  changed_ += changed;
  count_ += reference.count();
  return static_cast<double>(changed) / static_cast<double>(reference.count());
}

/// A detector's output may hold boxes in hundreds of pixels beside scores below 1. So along each
/// axis, a slice that is far weaker than the mean is held against its own signal, and each slice
/// then has one vote.
double ErrorMeter::noise_error() const {
  /// Weaker than this share of the mean, a slice is as good as zero.
  constexpr double silent = 1e-8;
  const double whole = ratio(power_.noise, power_.signal);
  double worst = has_lost_infinity_ ? std::max(1.0, whole) : whole;
  for (const auto& [axis, slices] : slices_) {
    if (is_within_unit_ || hint_.is_chosen_from || slices.size() < 2) continue;
    // The fewer elements a slice has, the more likely it is weak by chance.
    const uint64_t elements = count_ / slices.size();
    if (elements < (slices.size() > 64 ? 4 : 2)) continue;
    const double far_weaker = elements < 4 ? 1e-4 : 1e-2;
    // Where chance is ruled out, squares let one ruined slice among a hundred show.
    const double exponent = elements < 16 ? 1 : 2;
    const auto count = static_cast<double>(slices.size());
    const double mean = power_.signal / count;
    double sum = 0;
    for (const Power& slice : slices) {
      const double own = std::min(1.0, ratio(slice.noise, std::max(slice.signal, silent * mean)));
      sum += std::pow(slice.signal >= far_weaker * mean ? whole : own, exponent);
    }
    worst = std::max(worst, std::pow(sum / count, 1 / exponent));
  }
  return worst;
}

/// A softmax sees neither a shift of all logits nor what happens far behind the best. That is right
/// for classes, but the guess may be wrong, as for labels that stand alone or for a regression.
bool ErrorMeter::has_hidden_shift() const {
  constexpr double noticeable = 0.01;
  return measure_ == Measure::scores && !is_chosen_ && !hint_.is_chosen_from && count_ > 0 &&
         ratio(power_.noise, power_.signal) >
             std::max(noticeable, divergence_ / static_cast<double>(count_));
}

std::optional<double> ErrorMeter::error() const {
  if (count_ == 0) return std::nullopt;
  if (measure_ == Measure::noise || has_hidden_shift()) return noise_error();
  return (measure_ == Measure::scores ? divergence_ : static_cast<double>(changed_)) /
         static_cast<double>(count_);
}

void ErrorMeter::report(OutputComparison& output) const {
  output.measure = has_hidden_shift() ? Measure::noise : measure_.value_or(Measure::noise);
  output.error = error();
  output.agreement.reset();
  if (measure_ == Measure::scores && count_ > 0)
    output.agreement = 1 - static_cast<double>(changed_) / static_cast<double>(count_);
}

}  // namespace tare
