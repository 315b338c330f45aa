#pragma once

#include "models/svm/svm.h"

namespace workings {

// Platt's sigmoid for scores of rows that the model did not see, by the Newton method of Lin, Lin
// and Weng (2007). A positive label is the first class.
Sigmoid fit_sigmoid(std::span<const double> scores, std::span<const double> labels);

// Each side's probability, from each duel's chance for its first side (Wu, Lin and Weng, 2004).
std::vector<double> couple(std::span<const double> chances, size_t sides);

// σ of a Laplace distribution of these errors, leaving out the wild ones.
double fit_laplace(std::span<const double> errors);

}  // namespace workings
