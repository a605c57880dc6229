#include "core/measure/inputs/patterns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace tare {
namespace {

using Colour = std::array<float, 3>;

double random_between(std::mt19937_64& random, double least, double most) {
  return least + (most - least) * random_fraction(random);
}

Colour random_colour(std::mt19937_64& random, double least, double most) {
  Colour colour{};
  for (float& level : colour) level = static_cast<float>(random_between(random, least, most));
  return colour;
}

struct Canvas {
  size_t height;
  size_t width;
  std::vector<float> pixels = std::vector<float>(height * width * 3);

  void fill(size_t top, size_t left, size_t rows, size_t columns, const Colour& colour) {
    for (size_t y = top; y < std::min(height, top + rows); ++y) {
      for (size_t x = left; x < std::min(width, left + columns); ++x)
        std::ranges::copy(colour, &pixels[(y * width + x) * 3]);
    }
  }
};

/// Adds smooth noise whose features are `cell` pixels wide, and mostly of brightness.
void add_texture(Canvas& canvas, size_t cell, std::mt19937_64& random) {
  const size_t columns = canvas.width / cell + 2;
  std::vector<Colour> corners((canvas.height / cell + 2) * columns);
  for (Colour& corner : corners) {
    const double brightness = random_between(random, -0.48, 0.48);
    corner = random_colour(random, brightness - 0.24, brightness + 0.24);
  }
  for (size_t at = 0; at < canvas.pixels.size(); ++at) {
    const size_t y = at / 3 / canvas.width;
    const size_t x = at / 3 % canvas.width;
    const auto along_row = [&](size_t row) {
      const Colour* left = &corners[row * columns + x / cell];
      return std::lerp(left[0][at % 3], left[1][at % 3],
                       static_cast<float>(x % cell) / static_cast<float>(cell));
    };
    canvas.pixels[at] += std::lerp(along_row(y / cell), along_row(y / cell + 1),
                                   static_cast<float>(y % cell) / static_cast<float>(cell));
  }
}

/// Dark digits of seven segments, on a light label.
void print_line(Canvas& canvas, size_t top, std::mt19937_64& random) {
  constexpr std::array<unsigned, 9> digits{0x3F, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F};
  // Top, left, rows and columns.
  constexpr std::array<std::array<size_t, 4>, 7> segments{{{0, 0, 2, 8},
                                                           {0, 6, 8, 2},
                                                           {6, 6, 8, 2},
                                                           {12, 0, 2, 8},
                                                           {6, 0, 8, 2},
                                                           {0, 0, 8, 2},
                                                           {6, 0, 2, 8}}};
  constexpr size_t advance = 11;
  const size_t left = random() % (canvas.width / 3 + 1);
  const size_t count = 3 + random() % (canvas.width / 2 / advance + 1);
  canvas.fill(top, left, 26, count * advance + 12, random_colour(random, 0.7, 0.9));
  const Colour ink = random_colour(random, -0.9, -0.7);
  for (size_t place = 0; place < count; ++place) {
    const unsigned lit = digits[random() % digits.size()];
    for (size_t segment = 0; segment < segments.size(); ++segment) {
      const auto& [y, x, rows, columns] = segments[segment];
      if (lit >> segment & 1)
        canvas.fill(top + 6 + y, left + 6 + place * advance + x, rows, columns, ink);
    }
  }
}

}  // namespace

std::vector<float> made_up_picture(size_t height, size_t width, std::mt19937_64& random) {
  Canvas canvas{height, width};
  for (size_t patch = 0; patch < 48; ++patch) {
    const size_t top = random() % height;
    const size_t left = random() % width;
    const size_t shrink = 2 + patch / 6;
    canvas.fill(top, left, 1 + height / shrink, 1 + width / shrink,
                random_colour(random, -0.25, 0.25));
  }
  // A photograph has about as much detail at every scale. On flat colours or on white noise,
  // rounding a classifier's weights costs ten times what it does on real pictures.
  for (size_t cell = 2; cell <= 128; cell *= 2) add_texture(canvas, cell, random);
  for (size_t top = random() % 16; top + 26 <= height; top += 64 + random() % 32)
    print_line(canvas, top, random);
  for (float& level : canvas.pixels)
    level =
        std::clamp(level + static_cast<float>(random_between(random, -0.03, 0.03)), -1.0F, 1.0F);
  return std::move(canvas.pixels);
}

std::vector<float> made_up_voice(size_t length, std::mt19937_64& random) {
  constexpr double rate = 16000;
  constexpr size_t syllable = 3200;
  constexpr size_t harmonics = 24;
  std::vector<float> samples(length);
  std::array<double, harmonics> strengths{};
  double pitch = 0;
  double phase = 0;
  for (size_t index = 0; index < length; ++index) {
    if (index % syllable == 0) {
      pitch = random_between(random, 110, 220);
      // A vowel is the harmonics near two resonances.
      const std::array formants{random_between(random, 400, 800),
                                random_between(random, 1100, 2200)};
      for (size_t harmonic = 0; harmonic < harmonics; ++harmonic) {
        const auto near = [&](double formant) {
          return 1 / (1 + std::pow((pitch * static_cast<double>(harmonic + 1) - formant) / 120, 2));
        };
        strengths[harmonic] = near(formants[0]) + near(formants[1]) / 2;
      }
    }
    const double progress = static_cast<double>(index % syllable) / syllable;
    phase += 2 * std::numbers::pi * pitch * (1 - progress / 8) / rate;
    double voiced = 0;
    for (size_t harmonic = 0; harmonic < harmonics; ++harmonic)
      voiced += strengths[harmonic] * std::sin(phase * static_cast<double>(harmonic + 1));
    const double loudness = 0.04 + 0.12 * std::sin(std::numbers::pi * progress);
    samples[index] = static_cast<float>(
        std::clamp(loudness * voiced + random_between(random, -0.01, 0.01), -1.0, 1.0));
  }
  return samples;
}

}  // namespace tare
