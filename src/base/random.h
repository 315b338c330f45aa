#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

namespace workings {

// Each use of randomness has a stream of its own, so that adding one never disturbs another.
// Saved runs are replayed from their seed: never renumber these.
enum class Stream : uint64_t {
  holdout = 1,
  validation = 2,
  weights = 3,
  batches = 4,
  folds = 5,
  dropout = 6,
  pretraining = 7,
  trees = 8,
  centroids = 9,
  sample = 10,
  exercise = 11,
  encodings = 12,
  bins = 13,
  background = 14,
  coalitions = 15
};

// SplitMix64's finaliser: every input bit reaches every output bit.
constexpr uint64_t mix_bits(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

// Counter-based: draw n depends only on (seed, stream, index, n), where the index is a layer or
// an epoch. The standard distributions are avoided because their results differ between libraries.
class Random {
 public:
  Random(uint64_t seed, Stream stream, uint64_t index = 0)
      : counter_(
            mix_bits(mix_bits(mix_bits(seed + step) + static_cast<uint64_t>(stream)) + index)) {}

  uint64_t bits() { return mix_bits(counter_ += step); }

  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  size_t below(size_t limit) { return static_cast<size_t>(uniform() * static_cast<double>(limit)); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class T>
  void shuffle(std::span<T> items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  static constexpr uint64_t step = 0x9E3779B97F4A7C15;
  uint64_t counter_;
};

}  // namespace workings
