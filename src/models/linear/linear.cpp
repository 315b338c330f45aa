#include "models/linear/linear.h"

#include <algorithm>
#include <numeric>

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

ShapleyValues LinearModel::shapley_values(const ShapleyQuery& query) const {
  std::vector<double> means(inputs_);
  const size_t background_rows = row_count(query.background);
  for (Row row = 0; row < background_rows; ++row) {
    const std::vector<float> x = dense_row(query.background, row);
    for (size_t f = 0; f < inputs_; ++f) means[f] += x[f];
  }
  for (double& mean : means) mean /= static_cast<double>(background_rows);
  std::vector<double> bases;
  for (size_t s = 0; s < scores(); ++s)
    bases.push_back(std::inner_product(means.begin(), means.end(), weights(s).begin(), bias(s)));
  ShapleyValues found{{}, std::vector<double>(query.scores.size() * query.player_count)};
  for (Row row = 0; row < query.scores.size(); ++row) {
    const std::vector<float> x = dense_row(query.features, row);
    const std::span<const double> w = weights(query.scores[row]);
    double* values = &found.values[row * query.player_count];
    for (size_t f = 0; f < inputs_; ++f) values[query.players[f]] += w[f] * (x[f] - means[f]);
    found.base.push_back(bases[query.scores[row]]);
  }
  return found;
}

}  // namespace workings
