// The ways in which exporters spell out Gelu, exactly or by its approximation with Tanh.
#pragma once

#include "core/rewrite/matcher.h"

namespace tare {

struct GeluPattern {
  GeluPattern();

  match::Pattern x = match::any();
  match::Pattern half = match::scalar(0.5);
  match::Pattern approximation;
  match::Pattern whole;
};

const GeluPattern& gelu_pattern();

}  // namespace tare
