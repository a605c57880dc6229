// A histogram of where most of a weight's values lie. One over the whole range can put nearly all
// of them in a single bin, since trained weights have far outliers.
#pragma once

#include "core/tensor/statistics.h"

namespace tare {

/// Of an evenly spaced sample, from `-max` to `max`: a range that holds all but the outermost
/// hundredth of it, and a little more than `magnitude`. Only `count`, `min`, `max` and `histogram`
/// are set, and the histogram is empty if no value is finite.
Statistics central_spread(const Tensor& tensor, double magnitude, Progress& progress);

}  // namespace tare
