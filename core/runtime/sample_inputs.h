// Inputs on which a model is likely to run, made from its interface and its graph alone.
#pragma once

#include <vector>

#include "core/analysis/cost/input_sizes.h"
#include "core/io/arrays/npz.h"

namespace tare {

/// Sizes to try in turn, since decoders tie their dimensions together in ways that they do not
/// declare. Each has every open dimension, and those in `chosen` as they are there.
std::vector<InputSizes> sizes_to_try(const Model& model, const InputSizes& chosen);

/// Seeded. Token ids are within their tables and masks are valid; with a boolean input that an If
/// reads there are two feeds, one for each side. Inputs in `given` are taken as they are; see
/// fit_given_inputs(). Throws an Error for an input that is not a tensor, or is too large.
std::vector<NamedArrays> sample_feeds(const Model& model, const InputSizes& sizes,
                                      const NamedArrays& given = {});

/// Gives a lone array the name of the model's only input. Throws an Error that names an array which
/// is no input or does not fit it. Returns the sizes that the arrays imply.
InputSizes fit_given_inputs(const Model& model, NamedArrays& given);

}  // namespace tare
