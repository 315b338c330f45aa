#include <algorithm>

#include "base/hash.h"
#include "base/parallel.h"
#include "models/cluster/kmeans.h"

namespace workings {
namespace {

constexpr size_t block_rows = 512;
// A distance under this share of the squared lengths has lost most of its digits to cancellation.
constexpr double least_trusted = 1e-6;

double exact_distance(const RowMath& rows, size_t row, std::span<const double> centre) {
  double sum = 0;
  size_t next = 0;
  const auto pass_zeros = [&](size_t until) {
    for (; next < until; ++next) sum += centre[next] * centre[next];
  };
  rows.for_each(row, [&](size_t feature, double value) {
    pass_zeros(feature);
    sum += (value - centre[next]) * (value - centre[next]);
    ++next;
  });
  pass_zeros(centre.size());
  return sum;
}

}  // namespace

Centres::Centres(size_t inputs, std::vector<double> values)
    : inputs_(inputs), values_(std::move(values)) {}

std::string Centres::weights_hash() const { return Hash().add(values_).hex(); }

void Centres::measure(const RowMath& rows,
                      FunctionRef<void(size_t, std::span<const double>)> use) const {
  std::vector<double> lengths;
  for (size_t c = 0; c < outputs(); ++c)
    lengths.push_back(kernels::dot(centre(c).data(), centre(c).data(), inputs_));
  parallel_queue(divide_up(rows.size(), block_rows), [&](size_t task, size_t) {
    std::vector<double> distances(outputs());
    for (size_t r = task * block_rows; r < std::min(rows.size(), (task + 1) * block_rows); ++r) {
      const double length = rows.squared_length(r);
      rows.dots(r, {values_.data(), distances.size(), inputs_}, distances.data());
      for (size_t c = 0; c < distances.size(); ++c) {
        distances[c] = length + lengths[c] - 2 * distances[c];
        if (distances[c] < least_trusted * length)
          distances[c] = exact_distance(rows, r, centre(c));
      }
      use(r, distances);
    }
  });
}

Predictions Centres::predict(const Features& features, std::span<const Row> rows) const {
  Predictions out{Matrix(rows.size(), outputs()), {}, std::vector<double>(rows.size())};
  measure(RowMath(features, rows), [&](size_t r, std::span<const double> distances) {
    std::ranges::copy(distances, out.scores.view().row(r));
    out.values[r] = static_cast<double>(std::ranges::min_element(distances) - distances.begin());
  });
  return out;
}

}  // namespace workings
