#include "features/embedding.h"

#include "base/split.h"

namespace workings {

size_t affordable_bins(size_t wanted, size_t numbers, size_t training_rows, size_t all_rows) {
  constexpr size_t min_bin_rows = 24;
  constexpr size_t max_ramps = 1024;
  constexpr size_t max_cells = size_t{1} << 28;
  const size_t ramps = std::min(max_ramps, max_cells / all_rows);
  return std::max<size_t>(
      1, std::min({wanted, training_rows / min_bin_rows, ramps / std::max<size_t>(1, numbers)}));
}

Embedding fit_embedding(std::span<const double> values, const NumericTransform& transform,
                        size_t bins) {
  constexpr size_t max_sorted = 20'000;
  // A narrower bin would turn the rounding error of its feature into a step.
  constexpr float min_relative_width = 1e-3F;
  Embedding embedding;
  embedding.missing_indicator =
      !std::ranges::all_of(values, [&](double x) { return transform.inliers.contains(x); });
  if (bins == 1) return embedding;
  std::vector<float> sorted;
  for (const Row r : spaced_rows(all_rows(values.size()), max_sorted)) {
    if (transform.inliers.contains(values[r]))
      sorted.push_back(static_cast<float>(transform.apply(values[r])));
  }
  if (sorted.empty()) return embedding;
  std::ranges::sort(sorted);
  const float min_width = min_relative_width * std::max(-sorted.front(), sorted.back());
  std::vector<float>& knots = embedding.knots;
  for (size_t k = 0; k <= bins; ++k) {
    const float knot = sorted[k * (sorted.size() - 1) / bins];
    if (knots.empty() || knot - knots.back() > min_width) knots.push_back(knot);
  }
  // A single ramp would only repeat the number.
  if (knots.size() < 3 || !std::isfinite(knots.back() - knots.front())) knots.clear();
  return embedding;
}

}  // namespace workings
