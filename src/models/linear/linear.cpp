#include "models/linear/linear.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/parallel.h"
#include "models/rows.h"

namespace workings {
namespace {

void write_softmax(std::vector<double> scores, float* probabilities) {
  const double largest = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) sum += score = std::exp(score - largest);
  for (const double power : scores) *probabilities++ = static_cast<float>(power / sum);
}

}  // namespace

std::string LinearModel::weights_hash() const { return Hash().add(parameters_).hex(); }

Predictions LinearModel::predict(const Features& features, std::span<const Row> rows) const {
  Predictions result{Matrix(rows.size(), scores()),
                     Matrix(rows.size(), gives_probabilities() ? outputs() : 0),
                     std::vector<double>(rows.size())};
  constexpr size_t block = 1024;
  parallel_queue(divide_up(rows.size(), block), [&](size_t index, size_t) {
    const size_t first = index * block;
    const RowMath x(features, rows.subspan(first, std::min(block, rows.size() - first)));
    // The first of two classes stands at 0.
    std::vector<double> by_class(outputs());
    double* own = &by_class[outputs() - scores()];
    for (size_t r = first; r < first + x.size(); ++r) {
      x.dots(r - first, {parameters_.data(), scores(), inputs_ + 1}, own);
      for (size_t s = 0; s < scores(); ++s)
        result.scores(r, s) = static_cast<float>(own[s] += bias(s));
      const auto best = static_cast<double>(std::ranges::max_element(by_class) - by_class.begin());
      result.values[r] = kind_ == LinearKind::linear ? own[0] : best;
      if (gives_probabilities()) write_softmax(by_class, result.probabilities.view().row(r));
    }
  });
  return result;
}

}  // namespace workings
