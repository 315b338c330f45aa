#pragma once

#include "models/svm/svm.h"

namespace workings {

// Platt's sigmoid for scores of rows that the model did not see, by the Newton method of Lin, Lin
// and Weng (2007). A positive label is the first class.
Sigmoid fit_sigmoid(std::span<const double> scores, std::span<const double> labels,
                    std::span<const double> weights);

// Each side's probability, from each duel's chance for its first side (Wu, Lin and Weng, 2004).
std::vector<double> couple(std::span<const double> chances, size_t sides);
// Its limits are LIBSVM's, so that its files give its numbers.
inline constexpr double least_duel_chance = 1e-7;
constexpr size_t most_coupling_steps(size_t sides) { return std::max<size_t>(100, sides); }
constexpr double coupling_tolerance(size_t sides) { return 0.005 / static_cast<double>(sides); }

// σ of a Laplace distribution of these errors, leaving out the wild ones.
double fit_laplace(std::span<const double> errors);

// A one-class SVM's probabilities, by the density-based binning of Que and Lin, as in LIBSVM. The
// marks cut the training rows' decision values into bins of equal counts on each side of 0.
inline constexpr size_t density_mark_count = 10;
// Empty if either side has too few values to fill its bins.
std::vector<double> fit_density_marks(std::vector<double> decisions);
// The probability that a row is not an outlier.
double inlier_probability(std::span<const double> marks, double decision);

}  // namespace workings
