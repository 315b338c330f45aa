#include "support/reference.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace workings::test {

double activate(Activation activation, double z) {
  switch (activation) {
    case Activation::step: return z > 0 ? 1 : 0;
    case Activation::sigmoid: return 1 / (1 + std::exp(-z));
    case Activation::tanh: return std::tanh(z);
    case Activation::softplus: return z > 50 ? z : std::log1p(std::exp(z));
    case Activation::relu: return std::max(z, 0.0);
    case Activation::leaky_relu: return std::max(z, 0.01 * z);
    case Activation::elu: return z > 0 ? z : std::expm1(z);
    case Activation::selu: return 1.05070098736 * (z > 0 ? z : 1.67326324235 * std::expm1(z));
    case Activation::gelu_tanh:
      return z * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (z + 0.044715 * z * z * z))) / 2;
    case Activation::gelu: return z * std::erfc(-z / std::numbers::sqrt2) / 2;
    case Activation::swish: return z / (1 + std::exp(-z));
    case Activation::identity: break;
  }
  return z;
}

double derivative_of(Activation activation, double z) {
  const double h = 1e-7 * std::max(1.0, std::abs(z));
  return (activate(activation, z + h) - activate(activation, z - h)) / (2 * h);
}

std::vector<double> softmax_of(std::vector<double> scores) {
  const double largest = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) sum += score = std::exp(score - largest);
  for (double& score : scores) score /= sum;
  return scores;
}

Random test_random(uint64_t seed) { return {seed, Stream::weights, 1000}; }

Matrix random_matrix(size_t rows, size_t cols, Random& random, double reach) {
  Matrix matrix(rows, cols);
  for (size_t r = 0; r < rows; ++r) {
    for (size_t c = 0; c < cols; ++c) {
      matrix(r, c) = static_cast<float>(random.uniform(-reach, reach));
    }
  }
  return matrix;
}

Examples random_examples(size_t rows, size_t features, size_t classes, Random& random) {
  const Matrix x = random_matrix(rows, features, random);
  Examples examples{x, classes == 0 ? Task::regression : Task::classification, classes};
  for (size_t r = 0; r < rows; ++r) {
    const double wave = 0.999 * std::sin(2.0 * x(r, 0) + x(r, features - 1));
    examples.targets.push_back(
        classes == 0 ? wave : std::floor((wave + 1) / 2 * static_cast<double>(classes)));
  }
  return examples;
}

}  // namespace workings::test
