// Each kernel on one core, as a share of memcpy's speed over the same input. Saving works on blocks
// that stay in the cache; the second size shows what is left when they come from memory.

#include <chrono>
#include <cstring>
#include <functional>
#include <random>

#include <benchmark/benchmark.h>

#include "core/tensor/floats.h"
#include "core/tensor/quantization.h"

namespace tare {
namespace {

struct KernelData {
  explicit KernelData(size_t count)
      : in(count),
        scales(count, 0.05F),
        out(count),
        halves(count),
        levels(count),
        bytes(count / 2) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (float& value : in) value = uniform(random);
    kernels().to_half(in, halves);
  }

  std::vector<float> in;
  std::vector<float> scales;
  std::vector<float> out;
  std::vector<uint16_t> halves;
  std::vector<int8_t> levels;
  std::vector<uint8_t> bytes;
};

void beside_memcpy(benchmark::State& state, const std::function<void(KernelData&)>& kernel) {
  using Clock = std::chrono::steady_clock;
  KernelData data(state.range(0));
  // The least of many runs is what the other work of a machine disturbs least.
  Clock::duration copying = Clock::duration::max();
  Clock::duration working = Clock::duration::max();
  while (state.KeepRunning()) {
    const Clock::time_point start = Clock::now();
    std::memcpy(data.out.data(), data.in.data(), data.in.size() * sizeof(float));
    benchmark::ClobberMemory();
    const Clock::time_point copied = Clock::now();
    kernel(data);
    working = std::min(working, Clock::now() - copied);
    copying = std::min(copying, copied - start);
  }
  const double seconds = std::chrono::duration<double>(working).count();
  state.counters["of_memcpy"] = std::chrono::duration<double>(copying).count() / seconds;
  state.counters["GB/s"] = static_cast<double>(data.in.size() * sizeof(float)) / seconds / 1e9;
}

void transpose_floats(KernelData& data) {
  constexpr size_t columns = 256;
  const size_t rows = data.in.size() / columns;
  // In strips, as a comparison with a transpose goes.
  constexpr size_t strip = 64;
  for (size_t row = 0; row < rows; row += strip) {
    kernels().transpose(
        {reinterpret_cast<const std::byte*>(&data.in[row * columns]), columns * sizeof(float)},
        strip, columns, sizeof(float),
        {reinterpret_cast<std::byte*>(&data.out[row * columns]), strip * sizeof(float)});
  }
}

#define TARE_KERNEL(name, ...)                                                  \
  BENCHMARK_CAPTURE(beside_memcpy, name, [](KernelData& data) { __VA_ARGS__; }) \
      ->Arg(block_floats)                                                       \
      ->Arg(32 << 20)                                                           \
      ->MinTime(0.2)

TARE_KERNEL(clip, kernels().clip_to_half(data.in, data.out));
TARE_KERNEL(to_half, kernels().to_half(data.in, data.halves));
TARE_KERNEL(from_half, kernels().from_half(data.halves, data.out));
TARE_KERNEL(to_bfloat, kernels().to_bfloat(data.in, data.halves));
TARE_KERNEL(from_bfloat, kernels().from_bfloat(data.halves, data.out));
TARE_KERNEL(zero_below, kernels().zero_below(data.in, 0.5F, data.out));
TARE_KERNEL(needed_scale, kernels().needed_scale(data.in, int8_levels));
TARE_KERNEL(raise_scales, kernels().raise_scales(data.in, int8_levels, data.scales));
TARE_KERNEL(quantize, kernels().quantize(data.in, data.scales, int8_levels, data.levels, data.out));
TARE_KERNEL(pack_nibbles, kernels().pack_nibbles(data.levels, 0, data.bytes));
TARE_KERNEL(transpose, transpose_floats(data));
TARE_KERNEL(extent, kernels().extent(data.in));
TARE_KERNEL(moments, kernels().moments(data.in, 0));
TARE_KERNEL(deviation, kernels().deviation(data.in, data.out));

}  // namespace
}  // namespace tare
