#include "models/svm/svm.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "models/svm/probability.h"

namespace workings {
namespace {

// How much error a decision value may have. A steep Platt sigmoid magnifies it.
double decision_tolerance(const SvmParts& parts) {
  double tolerance = 1e-3;
  for (const PlattSigmoid& sigmoid : parts.sigmoids) {
    if (sigmoid.a != 0) tolerance = std::min(tolerance, 1e-4 / std::abs(sigmoid.a));
  }
  return tolerance;
}

size_t stored_values(const Features& features) {
  const auto* sparse = std::get_if<SparseRows<float>>(&features);
  return sparse != nullptr ? sparse->values.size() : row_count(features) * feature_count(features);
}

template <class Value>
std::vector<double> one_row(const PointSet& points, const Features& features, Row row,
                            size_t size) {
  std::vector<Value, LineAllocator<Value>> values(points.length());
  Value* const out = values.data();
  points.kernel_rows<Value>(features, {&row, 1}, {&out, 1});
  return {out, out + size};
}

}  // namespace

double PlattSigmoid::operator()(double score) const { return 1 / (1 + std::exp(a * score + b)); }

std::vector<ClassPair> one_vs_one_pairs(size_t class_count) {
  std::vector<ClassPair> pairs;
  for (size_t first = 0; first < class_count; ++first) {
    for (size_t second = first + 1; second < class_count; ++second)
      pairs.push_back({first, second});
  }
  return pairs;
}

double SvmParts::coefficient(size_t vector, ClassPair pair) const {
  if (classes.size() <= 2) return coefficients[vector];
  const size_t own = vector_classes[vector];
  if (own != pair.first && own != pair.second) return 0;
  return coefficients[row_against(own, pair.first + pair.second - own) * size() + vector];
}

Svm::Svm(SvmParts parts)
    : parts_(std::move(parts)), pairs_(one_vs_one_pairs(parts_.coefficient_rows() + 1)) {
  if (pairs_.size() == 1) segments_ = {{0, parts_.size()}};
  for (size_t c = 0; c < parts_.classes.size() && pairs_.size() > 1; ++c) {
    const size_t begin = c == 0 ? 0 : segments_.back().end;
    segments_.push_back({begin, begin + std::ranges::count(parts_.vector_classes, c)});
  }
  // With many pairs and very wide sparse vectors, explicit weights would be far larger than the
  // model.
  const size_t affordable = 4 * stored_values(parts_.vectors) + (1 << 22);
  if (parts_.kernel.kind == KernelKind::linear && pairs_.size() * inputs() <= affordable) {
    collapse_to_weights();
    return;
  }
  double largest = 0;
  for (const double coefficient : parts_.coefficients)
    largest = std::max(largest, std::abs(coefficient));
  // A regression needs the decision value's digits, and not only its sign.
  const bool in_double = is_regression(parts_.type) ||
                         needs_double(parts_.kernel, largest, decision_tolerance(parts_));
  points_.emplace(parts_.vectors, all_rows(parts_.size()), parts_.kernel, in_double);
}

void Svm::collapse_to_weights() {
  weights_.resize(pairs_.size() * inputs());
  const RowMath vectors(parts_.vectors, all_rows(parts_.size()));
  for (size_t d = 0; d < pairs_.size(); ++d) {
    for (const size_t c : {pairs_[d].first, pairs_[d].second}) {
      const Range own = c < segments_.size() ? segments_[c] : Range{};
      for (size_t v = own.begin; v < own.end; ++v) {
        const double coefficient = parts_.coefficient(v, pairs_[d]);
        if (coefficient != 0) vectors.add(&weights_[d * inputs()], coefficient, v);
      }
    }
  }
}

std::string Svm::weights_hash() const {
  return Hash().add(parts_.coefficients).add(parts_.biases).hex();
}

void Svm::sum_kernel_values(const PointSet& points, const Features& features,
                            std::span<const Row> rows, UseDecisions use) const {
  const size_t others = parts_.coefficient_rows();
  const WeightedSums wanted{segments_, {parts_.coefficients.data(), others, parts_.size()}};
  points.weighted_sums(features, rows, wanted, true, [&](Range block, const double* sums) {
    std::vector<double> decisions(pairs_.size());
    for (size_t r = block.begin; r < block.end; ++r, sums += wanted.per_query()) {
      for (size_t d = 0; d < pairs_.size(); ++d) {
        const auto [a, b] = pairs_[d];
        decisions[d] = (others == 1 ? sums[0] : sums[a * others + b - 1] + sums[b * others + a]) +
                       parts_.biases[d];
      }
      use(r, decisions);
    }
  });
}

void Svm::decide(const Features& features, std::span<const Row> rows, UseDecisions use,
                 Device device) const {
  if (rows.empty()) return;
  if (device == Device::cuda) {
    return sum_kernel_values({parts_.vectors, all_rows(parts_.size()), parts_.kernel, true, device},
                             features, rows, use);
  }
  if (points_) return sum_kernel_values(*points_, features, rows, use);
  parallel_blocks(features, rows, [&](size_t first, const RowMath& x) {
    std::vector<double> decisions(pairs_.size());
    for (size_t r = 0; r < x.size(); ++r) {
      x.dots(r, {weights_.data(), pairs_.size(), inputs()}, decisions.data());
      for (size_t d = 0; d < pairs_.size(); ++d) decisions[d] += parts_.biases[d];
      use(first + r, decisions);
    }
  });
}

std::vector<double> Svm::kernel_values(const Features& features, Row row) const {
  if (!points_) {
    return one_row<double>({parts_.vectors, all_rows(parts_.size()), parts_.kernel, true}, features,
                           row, parts_.size());
  }
  return (points_->in_double() ? one_row<double> : one_row<float>)(*points_, features, row,
                                                                   parts_.size());
}

std::vector<size_t> Svm::votes(std::span<const double> decisions) const {
  std::vector<size_t> counts(parts_.classes.size());
  for (size_t d = 0; d < pairs_.size(); ++d) {
    const size_t wins = decisions[d] > 0 ? 1 : 0;
    counts[pairs_[d].first] += wins;
    counts[pairs_[d].second] += 1 - wins;
  }
  return counts;
}

std::vector<double> Svm::probabilities(std::span<const double> decisions) const {
  std::vector<double> pairwise;
  for (size_t d = 0; d < pairs_.size(); ++d) pairwise.push_back(parts_.sigmoids[d](decisions[d]));
  return pairwise_coupling(pairwise, parts_.classes.size());
}

Predictions Svm::predict(const Features& features, std::span<const Row> rows,
                         bool with_probabilities, Device device) const {
  const std::vector<size_t>& classes = parts_.classes;
  Predictions result{Matrix(rows.size(), pairs_.size()),
                     Matrix(rows.size(), with_probabilities ? classes.size() : 0),
                     std::vector<double>(rows.size())};
  const double sign = classes.size() == 2 && classes[0] == 0 ? -1 : 1;
  const auto write_prediction = [&](size_t r, std::span<const double> decisions) {
    for (size_t d = 0; d < decisions.size(); ++d)
      result.scores(r, d) = static_cast<float>(sign * decisions[d]);
    const auto arg_max = [&](const auto& values) {
      return static_cast<double>(classes[std::ranges::max_element(values) - values.begin()]);
    };
    if (classes.empty()) {
      result.values[r] = decisions[0];
    } else if (with_probabilities) {
      const std::vector<double> coupled = probabilities(decisions);
      for (size_t s = 0; s < classes.size(); ++s)
        result.probabilities(r, classes[s]) = static_cast<float>(coupled[s]);
      result.values[r] = arg_max(coupled);
    } else {
      result.values[r] = arg_max(votes(decisions));
    }
  };
  decide(features, rows, write_prediction, device);
  return result;
}

}  // namespace workings
