#include <cmath>

#include "models/svm/training.h"

namespace workings {

double gamma_for_scale(const Features& features, const Rows& rows) {
  // The sums are taken about one of the values, so that a large mean does not cancel the variance.
  const bool sparse = truly_sparse(features) != nullptr;
  const double origin = sparse ? 0 : dense_row(features, rows[0])[0];
  double sum = 0;
  double squares = 0;
  constexpr size_t block = 256;
  for (size_t first = 0; first < rows.size(); first += block) {
    const RowMath x(features, std::span(rows).subspan(first, std::min(block, rows.size() - first)));
    for (size_t r = 0; r < x.size(); ++r) {
      x.for_each(r, [&](size_t, double value) {
        sum += value - origin;
        squares += (value - origin) * (value - origin);
      });
    }
  }
  const auto width = static_cast<double>(feature_count(features));
  const double count = width * static_cast<double>(rows.size());
  const double variance = squares / count - std::pow(sum / count, 2);
  return variance > 0 ? 1 / (width * variance) : 1;
}

}  // namespace workings
