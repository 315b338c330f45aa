#include "models/linear/linear.h"

#include <algorithm>

#include "base/hash.h"
#include "models/rows.h"
#include "models/softmax.h"

namespace workings {

std::string LinearModel::weights_hash() const { return Hash().add(parameters_).hex(); }

Predictions LinearModel::predict(const Features& features, std::span<const Row> rows) const {
  Predictions result{Matrix(rows.size(), scores()),
                     Matrix(rows.size(), gives_probabilities() ? outputs() : 0),
                     std::vector<double>(rows.size())};
  parallel_blocks(features, rows, [&](size_t first, const RowMath& x) {
    // With two classes, the first class's logit is fixed at 0.
    std::vector<double> logits(outputs());
    std::vector<double> probabilities(outputs());
    double* own = &logits[outputs() - scores()];
    for (size_t r = first; r < first + x.size(); ++r) {
      x.dots(r - first, {parameters_.data(), scores(), inputs_ + 1}, own);
      for (size_t s = 0; s < scores(); ++s)
        result.scores(r, s) = static_cast<float>(own[s] += bias(s));
      const auto best = static_cast<double>(std::ranges::max_element(logits) - logits.begin());
      result.values[r] = kind_ == LinearKind::linear ? own[0] : best;
      if (!gives_probabilities()) continue;
      softmax(logits, probabilities);
      std::ranges::copy(probabilities, result.probabilities.view().row(r));
    }
  });
  return result;
}

}  // namespace workings
