#include "models/blend/blend.h"

#include <algorithm>

#include "base/hash.h"

namespace workings {

std::string Blend::weights_hash() const { return Hash().add(weights_).hex(); }

Predictions Blend::predict(const Features& features, std::span<const Row> rows) const {
  const auto& answers = std::get<RawFeatures>(features);
  const size_t width = outputs();
  Predictions out{Matrix(rows.size(), width), {}, std::vector<double>(rows.size())};
  for (size_t r = 0; r < rows.size(); ++r) {
    const double* own = answers.row(rows[r]);
    float* scores = out.scores.view().row(r);
    for (size_t c = 0; c < width; ++c) {
      double sum = 0;
      for (size_t m = 0; m < weights_.size(); ++m) sum += weights_[m] * own[m * width + c];
      scores[c] = static_cast<float>(out.values[r] = sum);
    }
    if (classes_ > 0)
      out.values[r] = static_cast<double>(std::max_element(scores, scores + width) - scores);
  }
  out.probabilities = classes_ > 0 ? out.scores : Matrix(rows.size(), 0);
  return out;
}

}  // namespace workings
