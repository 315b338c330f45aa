#include "models/linear/minimum_norm.h"

namespace workings {
namespace {

using Vector = std::vector<double>;

// The Cholesky factor L of the linearly independent features, built up one feature at a time.
class IncrementalCholesky {
 public:
  const std::vector<size_t>& features() const { return features_; }

  // Forward substitution: L⁻¹ times the row's entries for the independent features.
  Vector forward(const Vector& row) const {
    Vector l(features_.size());
    for (size_t j = 0; j < l.size(); ++j)
      l[j] = (row[features_[j]] - kernels::dot(rows_[j].data(), l.data(), j)) / rows_[j][j];
    return l;
  }

  // Back substitution. After `forward`, it gives the row's regression coefficients on the
  // independent features.
  Vector backward(Vector l) const { return back_substitute(rows_, std::move(l)); }

  void add(size_t feature, Vector l, double pivot) {
    l.push_back(std::sqrt(pivot));
    rows_.push_back(std::move(l));
    features_.push_back(feature);
  }

 private:
  std::vector<size_t> features_;
  std::vector<Vector> rows_;
};

// Subtracts from w its projection onto the span of the vectors.
void project_out(const std::vector<Vector>& vectors, Vector& w) {
  LowerTriangle gram(vectors.size() + 1, Vector(vectors.size() + 1));
  for (size_t i = 0; i <= vectors.size(); ++i) {
    const Vector& own = i < vectors.size() ? vectors[i] : w;
    for (size_t j = 0; j <= i && j < vectors.size(); ++j)
      gram[i][j] = kernels::dot(own.data(), vectors[j].data(), w.size());
  }
  const Vector coefficients = solve_by_cholesky(std::move(gram));
  for (size_t i = 0; i < vectors.size(); ++i)
    kernels::add_scaled(w.data(), -coefficients[i], std::span<const double>(vectors[i]));
}

}  // namespace

MinimumNorm solve_minimum_norm(const LowerTriangle& system, const Vector& noise) {
  const size_t width = noise.size();
  IncrementalCholesky factor;
  std::vector<Vector> null_space;
  for (size_t k = 0; k < width; ++k) {
    if (system[k][k] == 0) continue;
    Vector l = factor.forward(system[k]);
    const double pivot = system[k][k] - kernels::dot(l.data(), l.data(), l.size());
    const Vector coefficients = factor.backward(l);
    Vector null(width);
    null[k] = -1;
    for (size_t j = 0; j < l.size(); ++j) null[factor.features()[j]] = coefficients[j];
    double expected = 0;
    for (size_t j = 0; j <= k; ++j) expected += null[j] * null[j] * noise[j];
    if (pivot > expected) {
      factor.add(k, std::move(l), pivot);
    } else {
      null_space.push_back(std::move(null));
    }
  }
  const Vector basic = factor.backward(factor.forward(system[width]));
  Vector w(width);
  for (size_t j = 0; j < basic.size(); ++j) w[factor.features()[j]] = basic[j];
  project_out(null_space, w);
  return {w, basic.size()};
}

}  // namespace workings
