#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/kernel_row.h"
#include "support/reference.h"

namespace workings::test {

constexpr KernelKind computed_kernels[] = {KernelKind::linear, KernelKind::poly, KernelKind::rbf,
                                           KernelKind::sigmoid, KernelKind::exponential};

// The textbook's formula, sharing no code with the engine.
inline double kernel_of(const KernelFunction& kernel, const float* u, const float* v, size_t size) {
  double dot = 0;
  double squares = 0;
  for (size_t k = 0; k < size; ++k) {
    dot += double{u[k]} * v[k];
    squares += (double{u[k]} - v[k]) * (double{u[k]} - v[k]);
  }
  switch (kernel.kind) {
    case KernelKind::poly: return std::pow(kernel.gamma * dot + kernel.coef0, kernel.degree);
    case KernelKind::rbf: return std::exp(-kernel.gamma * squares);
    case KernelKind::sigmoid: return std::tanh(kernel.gamma * dot + kernel.coef0);
    case KernelKind::exponential: return std::exp(-kernel.gamma * std::sqrt(squares));
    default: return dot;
  }
}

// Random examples of which only one value in ten is kept, stored as sparse rows.
inline Examples sparse_examples(size_t rows, size_t features, size_t classes, Random& random) {
  Examples examples = random_examples(rows, features, classes, random);
  const Matrix& dense = std::get<Matrix>(examples.features);
  SparseRows<float> sparse{.width = features};
  for (size_t r = 0; r < rows; ++r) {
    for (uint32_t k = 0; k < features; ++k) {
      if (random.below(10) > (k == 0 ? 7 : 0)) continue;  // the first tells most about the target
      sparse.indices.push_back(k);
      sparse.values.push_back(dense(r, k));
    }
    sparse.starts.push_back(sparse.values.size());
  }
  examples.features = std::move(sparse);
  return examples;
}

// Rows written out, each with its class or value last.
inline Examples examples_of(const std::vector<std::vector<float>>& rows, size_t classes) {
  Matrix x(rows.size(), rows[0].size() - 1);
  Examples examples{.task = classes == 0 ? Task::regression : Task::classification,
                    .classes = classes};
  for (size_t r = 0; r < rows.size(); ++r) {
    std::copy_n(rows[r].begin(), x.cols(), x.view().row(r));
    examples.targets.push_back(rows[r].back());
  }
  examples.features = std::move(x);
  return examples;
}

}  // namespace workings::test
