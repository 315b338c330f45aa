#pragma once

#include <vector>

#include "base/random.h"
#include "models/network/network.h"

// The textbook's formulas, one double at a time, sharing no code with the kernels.
namespace workings::test {

double activate(Activation activation, double z);
// By a central difference.
double derivative_of(Activation activation, double z);
std::vector<double> softmax_of(std::vector<double> scores);

// The last layer's output. `parameters` has the layout of the network's own.
std::vector<double> scores_of(const Network& network, const std::vector<double>& parameters,
                              const float* input);
// As in prediction; or, given a recorded step on these examples, as in training with its masks.
double mean_loss_of(const Network& network, const std::vector<double>& parameters,
                    const Examples& examples, const Recorder* training = nullptr);

Random test_random(uint64_t seed);
Matrix random_matrix(size_t rows, size_t cols, Random& random, double reach = 1);
// A smooth function of the features, cut into classes unless `classes` is 0.
Examples random_examples(size_t rows, size_t features, size_t classes, Random& random);

}  // namespace workings::test
