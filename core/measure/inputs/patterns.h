// Made-up pictures and sound. A trained model finds nothing in plain noise, and an output that is
// zero everywhere shows no fault.
#pragma once

#include <cstddef>
#include <random>
#include <vector>

namespace tare {

/// From 0 up to 1. Unlike the standard's distributions, it is the same with every library.
inline double random_fraction(std::mt19937_64& random) {
  return static_cast<double>(random() >> 11) * 0x1p-53;
}

/// Rows of RGB pixels from -1 to 1: textured patches of colour, and lines of marks like print.
std::vector<float> made_up_picture(size_t height, size_t width, std::mt19937_64& random);

/// From -1 to 1, and like a voice at 16 kHz: syllables of a gliding pitch, in faint noise.
std::vector<float> made_up_voice(size_t length, std::mt19937_64& random);

}  // namespace tare
