#include "core/tensor/rounding/gptq.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/os/spill.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/tensor/floats.h"
#include "core/tensor/lazy_tensors.h"

namespace tare {
namespace {

/// Its Gram matrix takes 85 MB.
constexpr size_t longest_stretch = 4608;

class KnownLoss final : public Loss {
 public:
  explicit KnownLoss(const LossFigures& figures) : figures_(figures) {}
  std::optional<LossFigures> known() const override { return figures_; }
  LossFigures measure(Progress& /*progress*/) const override { return figures_; }

 private:
  LossFigures figures_;
};

std::span<const float> flat(std::span<const PerBlock> rows) {
  return {rows[0].data(), rows.size() * side_by_side};
}

/// Strips of channels side by side: each holds a row for each input.
std::vector<std::vector<PerBlock>> read_strips(const Tensor& matrix, size_t summed_axis,
                                               uint64_t first, size_t count) {
  const auto length = static_cast<size_t>(matrix.dims[summed_axis]);
  std::vector strips((count + side_by_side - 1) / side_by_side, std::vector<PerBlock>(length));
  std::vector<float> line(summed_axis == 0 ? count : length);
  for (size_t index = 0; index < (summed_axis == 0 ? length : count); ++index) {
    if (summed_axis == 0) {
      read_floats(matrix, index * matrix.dims[1] + first, line);
      for (size_t at = 0; at < count; at += side_by_side)
        std::copy_n(&line[at], std::min(side_by_side, count - at),
                    strips[at / side_by_side][index].begin());
    } else {
      read_floats(matrix, (first + index) * length, line);
      for (size_t input = 0; input < length; ++input)
        strips[index / side_by_side][input][index % side_by_side] = line[input];
    }
  }
  return strips;
}

/// The first `count` lanes, one after the other.
template <typename T>
std::vector<T> by_lane(size_t rows, size_t count, const auto& row_at) {
  std::vector<T> items(rows * count);
  for (size_t row = 0; row < rows; ++row) {
    const PerBlock& lanes = row_at(row);
    for (size_t lane = 0; lane < count; ++lane)
      items[lane * rows + row] = static_cast<T>(lanes[lane]);
  }
  return items;
}

}  // namespace

InputStatistics::InputStatistics(size_t length) : sums_(length) {
  const size_t count = (length + longest_stretch - 1) / longest_stretch;
  for (size_t index = 0; index < count; ++index)
    grams_.emplace_back(length * (index + 1) / count - length * index / count);
}

void InputStatistics::add(std::span<const float> rows) {
  const size_t length = sums_.size();
  const size_t count = rows.size() / length;
  rows_ += count;
  for (size_t row = 0; row < count; ++row) {
    for (size_t input = 0; input < length; ++input) sums_[input] += rows[row * length + input];
  }
  for (size_t first = 0; SquareMatrix & gram : grams_) {
    gram.add_gram({rows.data() + first, count, gram.size(), length}, 1);
    first += gram.size();
  }
}

std::optional<ErrorFeedback> ErrorFeedback::from(InputStatistics statistics,
                                                 const Progress& progress) {
  const auto rows = static_cast<double>(statistics.rows_);
  ErrorFeedback feedback;
  for (const double sum : statistics.sums_)
    feedback.means_.push_back(static_cast<float>(sum / rows));
  for (SquareMatrix& moved : statistics.grams_) {
    const SquareMatrix gram = std::move(moved);
    const size_t size = gram.size();
    if (statistics.rows_ < 16 || statistics.rows_ * 16 < size) return std::nullopt;
    std::vector<uint32_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t input) { return gram(input, input); });
    const double largest = gram(order.back(), order.back());
    if (!(largest > 0 && std::isfinite(largest))) return std::nullopt;

    // Correlations are partly chance, the more so the fewer rows there are. Adding to the diagonal
    // discounts them. The median is not thrown by the few huge inputs that transformers have.
    const auto active = std::ranges::find_if(order, [&](uint32_t at) { return gram(at, at) > 0; });
    const uint32_t middle = active[(order.end() - active) / 2];
    const double damping = gram(middle, middle) * (0.02 + 0.25 * static_cast<double>(size) / rows);
    // With ones on the diagonal, float32 has digits enough.
    std::vector<double> roots(size);
    for (size_t i = 0; i < size; ++i)
      roots[i] = std::sqrt(gram(order[i], order[i]) * 1.002 + damping);
    SquareMatrix upper(size);
    parallel_for(size, [&](size_t row) {
      upper(row, row) = 1;
      for (size_t column = row + 1; column < size; ++column) {
        const auto [low, high] = std::minmax(order[row], order[column]);
        upper(row, column) = static_cast<float>(gram(low, high) / (roots[row] * roots[column]));
      }
    });
    if (!upper.factor(progress)) return std::nullopt;

    const size_t first = feedback.importance_.size();
    feedback.importance_.resize(first + size);
    for (size_t row = 0; row < size; ++row) {
      const double pivot = upper(row, row) * roots[row];
      feedback.importance_[first + order[row]] = static_cast<float>(pivot * pivot / largest);
      for (size_t column = row; column < size; ++column)
        upper(row, column) = static_cast<float>(upper(row, column) * roots[column] / pivot);
    }
    for (uint32_t& input : order) input += static_cast<uint32_t>(first);
    feedback.stretches_.push_back({std::move(order), std::move(upper)});
  }
  return feedback;
}

/// Makes one result, strip by strip. Strips are independent, so threads may share it.
class ErrorFeedback::Rounder {
 public:
  Rounder(const ErrorFeedback& feedback, int64_t channels, GridChoice choice,
          ElementType scale_type)
      : feedback_(feedback),
        channels_(channels),
        length_(feedback.means_.size()),
        choice_(choice),
        block_(choice.block == 0 ? length_ : choice.block),
        blocks_(length_ / block_),
        scale_type_(scale_type),
        has_zeros_(choice.kind == GridKind::four_bits_with_zero_point),
        levels_(std::make_shared<Spill>(channels * length_)),
        scales_(std::make_shared<Spill>(packed_bytes(scale_type, channels * blocks_))),
        zeros_(std::make_shared<Spill>(has_zeros_ ? channels * blocks_ : 0)),
        shifts_(channels),
        deviations_((channels + side_by_side - 1) / side_by_side) {}

  void round(std::span<const PerBlock> values, uint64_t first_channel) {
    std::vector<Grid> grids(blocks_);
    for (size_t index = 0; index < blocks_; ++index)
      grids[index] = best_grid(values.subspan(index * block_, block_),
                               std::span(feedback_.importance_).subspan(index * block_, block_),
                               choice_.kind, scale_type_);
    std::vector<PerBlock> nearest(length_);
    std::vector<PerBlock> seen(length_);
    for (const Stretch& stretch : feedback_.stretches_)
      round_stretch(stretch, values, grids, nearest, seen);
    deviations_[first_channel / side_by_side] = kernels().deviation(flat(values), flat(seen));

    PerBlock before{};
    PerBlock after{};
    matrix_kernels().add_rows(values, feedback_.means_.data(), before);
    matrix_kernels().add_rows(seen, feedback_.means_.data(), after);
    const size_t count = std::min<uint64_t>(side_by_side, channels_ - first_channel);
    for (size_t lane = 0; lane < count; ++lane)
      shifts_[first_channel + lane] = before[lane] - after[lane];
    store(grids, nearest, first_channel, count);
  }

  Calibrated result() && {
    Deviation all{.least = INFINITY, .most = -INFINITY};
    for (const Deviation& part : deviations_) add_to(all, part);
    const Dims grid_dims =
        choice_.block == 0 ? Dims{channels_} : Dims{channels_, static_cast<int64_t>(blocks_)};
    return {
        {{spilled_tensor(ElementType::int8, {channels_, static_cast<int64_t>(length_)}, levels_),
          std::make_shared<KnownLoss>(loss_figures(all, channels_ * length_))},
         spilled_tensor(scale_type_, grid_dims, scales_),
         has_zeros_ ? spilled_tensor(ElementType::int8, grid_dims, zeros_) : nullptr},
        std::move(shifts_)};
  }

 private:
  void round_stretch(const Stretch& stretch, std::span<const PerBlock> values,
                     std::span<const Grid> grids, std::span<PerBlock> nearest,
                     std::span<PerBlock> seen) const {
    // What all earlier bands left is one matrix product. Within a band, rows go one by one.
    constexpr size_t band = 96;
    const MatrixKernels& run = matrix_kernels();
    const size_t size = stretch.order.size();
    std::vector<PerBlock> errors(size);
    std::vector<PerBlock> targets(band);
    for (size_t end = size; end > 0;) {
      const size_t first = end - std::min(end, band);
      for (size_t row = first; row < end; ++row) targets[row - first] = values[stretch.order[row]];
      if (end < size)
        run.add_product(stretch.upper.part(first, end, end - first, size - end),
                        {errors[end].data(), size - end, side_by_side, side_by_side}, 1,
                        targets[0].data(), side_by_side);
      for (size_t row = end; row-- > first;) {
        const size_t input = stretch.order[row];
        run.add_rows(std::span(errors).subspan(row + 1, end - row - 1),
                     &stretch.upper(row, row) + 1, targets[row - first]);
        run.round_to_grid(targets[row - first], grids[input / block_], levels_of(choice_.kind),
                          nearest[input], seen[input]);
        for (size_t lane = 0; lane < side_by_side; ++lane)
          errors[row][lane] = values[input][lane] - seen[input][lane];
      }
      end = first;
    }
  }

  void store(std::span<const Grid> grids, std::span<const PerBlock> nearest, uint64_t first_channel,
             size_t count) {
    const auto levels =
        by_lane<int8_t>(length_, count, [&](size_t at) -> auto& { return nearest[at]; });
    levels_->write(first_channel * length_, std::as_bytes(std::span(levels)));
    const auto scales =
        by_lane<float>(blocks_, count, [&](size_t at) -> auto& { return grids[at].scales; });
    const Buffer<std::byte> bytes(packed_bytes(scale_type_, scales.size()));
    store_floats(scales, scale_type_, bytes.span());
    scales_->write(packed_bytes(scale_type_, first_channel * blocks_), bytes.span());
    if (!has_zeros_) return;
    const auto zeros =
        by_lane<int8_t>(blocks_, count, [&](size_t at) -> auto& { return grids[at].zeros; });
    zeros_->write(first_channel * blocks_, std::as_bytes(std::span(zeros)));
  }

  const ErrorFeedback& feedback_;
  int64_t channels_;
  size_t length_;
  GridChoice choice_;
  size_t block_;
  size_t blocks_;
  ElementType scale_type_;
  bool has_zeros_;
  std::shared_ptr<Spill> levels_;
  std::shared_ptr<Spill> scales_;
  std::shared_ptr<Spill> zeros_;
  std::vector<float> shifts_;
  /// By strip, so that their sum does not depend on which thread came first.
  std::vector<Deviation> deviations_;
};

std::vector<Calibrated> ErrorFeedback::round(const Tensor& matrix, size_t summed_axis,
                                             std::span<const GridChoice> choices,
                                             Progress& progress) const {
  Progress unreported;
  const float largest = largest_magnitude(matrix, unreported);
  const int64_t channels = matrix.dims[1 - summed_axis];
  std::vector<Rounder> rounders;
  rounders.reserve(choices.size());
  for (const GridChoice& choice : choices) {
    const bool takes_half = choice.block > 0 && half_holds_scales(largest, choice.kind);
    rounders.emplace_back(*this, channels, choice, takes_half ? ElementType::float16 : matrix.type);
  }
  // A stored row costs a read however little of it is wanted.
  const size_t share = (channels >= 1024 ? 4 : 1) * side_by_side;
  parallel_for((channels + share - 1) / share, [&](size_t task) {
    uint64_t first = task * share;
    const size_t count = std::min<uint64_t>(share, channels - first);
    for (const std::vector<PerBlock>& strip : read_strips(matrix, summed_axis, first, count)) {
      for (Rounder& rounder : rounders) rounder.round(strip, first);
      first += side_by_side;
    }
    progress.advance(packed_bytes(matrix.type, count * means_.size()));
  });
  std::vector<Calibrated> results;
  results.reserve(rounders.size());
  for (Rounder& rounder : rounders) results.push_back(std::move(rounder).result());
  return results;
}

}  // namespace tare
