#pragma once

#include <map>
#include <memory>

#include "families/options.h"
#include "models/network/trainer.h"

// Networks to test on.
namespace workings::test {

template <class Enum>
Enum any_of_kind(Random& random) {
  return all_values<Enum>()[random.below(all_values<Enum>().size())];
}

inline Loss any_loss_for_classes(Random& random) {
  return random.below(2) == 0 ? Loss::cross_entropy : Loss::squared;
}

Layer normalised(size_t inputs, size_t outputs, Activation activation);
Convolution convolution_of(const ConvolutionShape& shape, size_t filters, Activation activation);
// `expert` is the layers that each one has.
Mixture mixture_of(size_t experts, size_t top_k, const std::vector<Dense>& expert);
Layer residual_of(const std::vector<Layer>& branch, float scale = 1);
// Each maps `width` inputs to as many outputs, and nests layers in a different way.
std::map<std::string, Layer> nested_layers(size_t width);

// Every number is random. A KAN's grids cover only the middle of −1 to 1.
Network with_random_weights(std::vector<Layer> layers, Loss loss, Random& random);
Network random_network(const std::vector<Dense>& layers, Loss loss, Random& random);
// Up to three layers of any kind, in any order that a model file may have.
Network any_network(Random& random, size_t widest);

// Its tokens have a width of up to twice `head_width`.
Network any_transformer(Random& random, FeedForward kind, size_t head_width);

// An optimizer, with some of the options that it takes.
NetworkOptions any_update(Random& random);

// A small network of each kind beyond plain dense layers, by name, for 6 features.
std::map<std::string, OptionValues> layer_kinds();

// With random weights, and before its first step.
std::unique_ptr<Trainer> trainer_for(const Examples& examples, const NetworkOptions& options,
                                     uint64_t seed = 0);
std::unique_ptr<Trainer> trained(const Examples& examples, const NetworkOptions& options,
                                 uint64_t seed = 0);
// By the reference, as in prediction.
double loss_of(const Network& network, const Examples& examples);

// As a row is typed: "0.125,-2.000"
std::string random_numbers(size_t count, Random& random, double reach);
// With the columns x1, x2, … and y.
std::string csv_of(const Examples& examples);

}  // namespace workings::test
