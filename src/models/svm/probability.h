#pragma once

#include "models/svm/svm.h"

namespace workings {

// Platt scaling: fits a sigmoid to cross-validated decision values, by the Newton method of Lin,
// Lin and Weng (2007). A positive label is the first class.
PlattSigmoid fit_sigmoid(std::span<const double> scores, std::span<const double> labels,
                         std::span<const double> weights);

// Pairwise coupling (Wu, Lin and Weng, 2004): class probabilities from rᵢⱼ = P(i | i or j), given
// for each one-vs-one pair.
std::vector<double> pairwise_coupling(std::span<const double> pairwise, size_t class_count);
// These are LIBSVM's limits, so that a LIBSVM model gives the same probabilities here.
inline constexpr double min_pairwise_probability = 1e-7;
constexpr size_t max_coupling_steps(size_t class_count) {
  return std::max<size_t>(100, class_count);
}
constexpr double coupling_tolerance(size_t class_count) {
  return 0.005 / static_cast<double>(class_count);
}

// The scale σ of a Laplace distribution fitted to these errors, without their outliers.
double fit_laplace(std::span<const double> errors);

// A one-class SVM's probabilities, by the density-based binning of Que and Lin, as in LIBSVM. The
// marks cut the training rows' decision values into bins of equal counts on each side of 0.
inline constexpr size_t density_mark_count = 10;
// Returns no marks if there are too few inliers or outliers to fill their bins.
std::vector<double> fit_density_marks(std::vector<double> decisions);
// The probability that a row is not an outlier.
double inlier_probability(std::span<const double> marks, double decision);

}  // namespace workings
