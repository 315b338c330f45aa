#include "models/svm/svm.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/parallel.h"
#include "models/svm/probability.h"

namespace workings {
namespace {

// A steep sigmoid magnifies a decision's error.
double decision_tolerance(const SvmParts& parts) {
  double tolerance = 1e-3;
  for (const Sigmoid& sigmoid : parts.sigmoids) {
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
  points.compare<Value>(features, {&row, 1}, {&out, 1});
  return {out, out + size};
}

}  // namespace

double Sigmoid::operator()(double score) const { return 1 / (1 + std::exp(a * score + b)); }

std::vector<Duel> duels_among(size_t sides) {
  std::vector<Duel> duels;
  for (size_t first = 0; first < sides; ++first) {
    for (size_t second = first + 1; second < sides; ++second) duels.push_back({first, second});
  }
  return duels;
}

double SvmParts::coefficient(size_t vector, Duel duel) const {
  if (classes.size() <= 2) return coefficients[vector];
  const size_t own = sides[vector];
  if (own != duel.first && own != duel.second) return 0;
  return coefficients[row_against(own, duel.first + duel.second - own) * size() + vector];
}

Svm::Svm(SvmParts parts)
    : parts_(std::move(parts)), duels_(duels_among(parts_.coefficient_rows() + 1)) {
  if (duels_.size() == 1) segments_ = {{0, parts_.size()}};
  for (size_t side = 0; side < parts_.classes.size() && duels_.size() > 1; ++side) {
    const size_t begin = side == 0 ? 0 : segments_.back().end;
    segments_.push_back({begin, begin + std::ranges::count(parts_.sides, side)});
  }
  // Many duels over very wide sparse vectors would make the weights far larger than the model.
  const size_t affordable = 4 * stored_values(parts_.vectors) + (1 << 22);
  if (parts_.kernel.kind == KernelKind::linear && duels_.size() * inputs() <= affordable) {
    collapse_to_weights();
    return;
  }
  double largest = 0;
  for (const double coefficient : parts_.coefficients)
    largest = std::max(largest, std::abs(coefficient));
  // A regression's answer is read to more digits than a sign.
  const bool in_double = is_regression(parts_.type) ||
                         needs_double(parts_.kernel, largest, decision_tolerance(parts_));
  points_.emplace(parts_.vectors, all_rows(parts_.size()), parts_.kernel, in_double);
}

void Svm::collapse_to_weights() {
  weights_.resize(duels_.size() * inputs());
  const RowMath vectors(parts_.vectors, all_rows(parts_.size()));
  for (size_t d = 0; d < duels_.size(); ++d) {
    for (const size_t side : {duels_[d].first, duels_[d].second}) {
      const Range own = side < segments_.size() ? segments_[side] : Range{};
      for (size_t v = own.begin; v < own.end; ++v) {
        const double coefficient = parts_.coefficient(v, duels_[d]);
        if (coefficient != 0) vectors.add(&weights_[d * inputs()], coefficient, v);
      }
    }
  }
}

std::string Svm::weights_hash() const {
  return Hash().add(parts_.coefficients).add(parts_.biases).hex();
}

void Svm::sum_kernel_values(const PointSet& points, const Features& features,
                            std::span<const Row> rows, UseDecisions use, bool threaded) const {
  const size_t others = parts_.coefficient_rows();
  const WeightedSums wanted{segments_, {parts_.coefficients.data(), others, parts_.size()}};
  points.for_sums(features, rows, wanted, threaded, [&](Range block, const double* sums) {
    std::vector<double> decisions(duels_.size());
    for (size_t r = block.begin; r < block.end; ++r, sums += wanted.per_query()) {
      for (size_t d = 0; d < duels_.size(); ++d) {
        const auto [a, b] = duels_[d];
        decisions[d] = (others == 1 ? sums[0] : sums[a * others + b - 1] + sums[b * others + a]) +
                       parts_.biases[d];
      }
      use(r, decisions);
    }
  });
}

void Svm::decide(const Features& features, std::span<const Row> rows, UseDecisions use,
                 bool threaded, Device device) const {
  if (rows.empty()) return;
  if (device == Device::cuda) {
    return sum_kernel_values({parts_.vectors, all_rows(parts_.size()), parts_.kernel, true, device},
                             features, rows, use, threaded);
  }
  if (points_) return sum_kernel_values(*points_, features, rows, use, threaded);
  constexpr size_t block = 1024;
  const auto decide_block = [&](size_t index, size_t) {
    const size_t first = index * block;
    const RowMath x(features, rows.subspan(first, std::min(block, rows.size() - first)));
    std::vector<double> decisions(duels_.size());
    for (size_t r = 0; r < x.size(); ++r) {
      x.dots(r, {weights_.data(), duels_.size(), inputs()}, decisions.data());
      for (size_t d = 0; d < duels_.size(); ++d) decisions[d] += parts_.biases[d];
      use(first + r, decisions);
    }
  };
  if (threaded) return parallel_queue(divide_up(rows.size(), block), decide_block);
  for (size_t index = 0; index * block < rows.size(); ++index) decide_block(index, 0);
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
  for (size_t d = 0; d < duels_.size(); ++d) {
    const size_t wins = decisions[d] > 0 ? 1 : 0;
    counts[duels_[d].first] += wins;
    counts[duels_[d].second] += 1 - wins;
  }
  return counts;
}

std::vector<double> Svm::probabilities(std::span<const double> decisions) const {
  std::vector<double> chances;
  for (size_t d = 0; d < duels_.size(); ++d) chances.push_back(parts_.sigmoids[d](decisions[d]));
  return couple(chances, parts_.classes.size());
}

Predictions Svm::predict(const Features& features, std::span<const Row> rows,
                         bool with_probabilities, Device device) const {
  const std::vector<size_t>& classes = parts_.classes;
  Predictions result{Matrix(rows.size(), duels_.size()),
                     Matrix(rows.size(), with_probabilities ? classes.size() : 0),
                     std::vector<double>(rows.size())};
  const double sign = classes.size() == 2 && classes[0] == 0 ? -1 : 1;
  const auto answer = [&](size_t r, std::span<const double> decisions) {
    for (size_t d = 0; d < decisions.size(); ++d)
      result.scores(r, d) = static_cast<float>(sign * decisions[d]);
    const auto leader = [&](const auto& merits) {
      return static_cast<double>(classes[std::ranges::max_element(merits) - merits.begin()]);
    };
    if (classes.empty()) {
      result.values[r] = decisions[0];
    } else if (with_probabilities) {
      const std::vector<double> chances = probabilities(decisions);
      for (size_t s = 0; s < classes.size(); ++s)
        result.probabilities(r, classes[s]) = static_cast<float>(chances[s]);
      result.values[r] = leader(chances);
    } else {
      result.values[r] = leader(votes(decisions));
    }
  };
  decide(features, rows, answer, true, device);
  return result;
}

}  // namespace workings
