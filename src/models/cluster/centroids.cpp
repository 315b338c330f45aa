#include <algorithm>

#include "base/hash.h"
#include "base/parallel.h"
#include "models/cluster/kmeans.h"

namespace workings {
namespace {

constexpr size_t block_rows = 512;
// Distances are computed as ‖x‖² + ‖c‖² − 2x·c. One below this fraction of ‖x‖² has lost most of
// its digits to cancellation, and is computed again directly.
constexpr double min_relative_distance = 1e-6;

double exact_distance(const RowMath& rows, size_t row, std::span<const double> centroid) {
  double sum = 0;
  size_t next = 0;
  const auto pass_zeros = [&](size_t until) {
    for (; next < until; ++next) sum += centroid[next] * centroid[next];
  };
  rows.for_each(row, [&](size_t feature, double value) {
    pass_zeros(feature);
    sum += (value - centroid[next]) * (value - centroid[next]);
    ++next;
  });
  pass_zeros(centroid.size());
  return sum;
}

}  // namespace

Centroids::Centroids(size_t inputs, std::vector<double> values)
    : inputs_(inputs), values_(std::move(values)) {}

std::string Centroids::weights_hash() const { return Hash().add(values_).hex(); }

void Centroids::for_distances(const RowMath& rows,
                              FunctionRef<void(size_t, std::span<const double>)> use,
                              FunctionRef<bool(size_t)> is_wanted) const {
  std::vector<double> norms;
  for (size_t c = 0; c < outputs(); ++c)
    norms.push_back(kernels::dot(centroid(c).data(), centroid(c).data(), inputs_));
  parallel_queue(divide_up(rows.size(), block_rows), [&](size_t task, size_t) {
    std::vector<double> distances(outputs());
    for (size_t r = task * block_rows; r < std::min(rows.size(), (task + 1) * block_rows); ++r) {
      if (!is_wanted(r)) continue;
      const double norm = rows.squared_norm(r);
      rows.dots(r, {values_.data(), distances.size(), inputs_}, distances.data());
      const double least = min_relative_distance * norm;
      bool has_inexact = false;
      for (size_t c = 0; c < distances.size(); ++c) {
        const double distance = norm + norms[c] - 2 * distances[c];
        has_inexact |= distance < least;
        distances[c] = distance;
      }
      for (size_t c = 0; has_inexact && c < distances.size(); ++c) {
        if (distances[c] < least) distances[c] = exact_distance(rows, r, centroid(c));
      }
      use(r, distances);
    }
  });
}

Predictions Centroids::predict(const Features& features, std::span<const Row> rows) const {
  Predictions out{Matrix(rows.size(), outputs()), {}, std::vector<double>(rows.size())};
  for_distances(RowMath(features, rows), [&](size_t r, std::span<const double> distances) {
    std::ranges::copy(distances, out.scores.view().row(r));
    out.values[r] = static_cast<double>(std::ranges::min_element(distances) - distances.begin());
  });
  return out;
}

}  // namespace workings
