#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "base/examples.h"
#include "kernels/activation.h"
#include "kernels/update.h"
#include "models/loss_options.h"
#include "models/preprocessing_options.h"

namespace workings {

enum class Init { automatic, xavier, fan_in, kaiming, lecun, small };
constexpr auto names_of(Init) {
  return name_list("auto", "xavier", "fan_in", "kaiming", "lecun", "small");
}

// How the learning rate changes. At a `plateau` of early stopping it is halved, and `linear` lowers
// it to 0 over the epochs.
enum class Schedule { plateau, constant, linear };
constexpr auto names_of(Schedule) { return name_list("plateau", "constant", "linear"); }

struct BatchSize {
  static constexpr size_t full = std::numeric_limits<size_t>::max();
  size_t rows = full;
};

enum class FeedForward { mlp, kan, moe };
constexpr auto names_of(FeedForward) { return name_list("mlp", "kan", "moe"); }

// The feed-forward network also takes its hidden layers, activation, dropout, spline order and
// experts from NetworkOptions.
struct TransformerOptions {
  size_t blocks = 0;  // 0 for any other kind of network
  size_t heads = 4;
  size_t width = 32;
  FeedForward feed_forward = FeedForward::mlp;
  size_t grid = 5;              // a KAN's intervals; after a layer norm, one grid suits all inputs
  std::optional<size_t> patch;  // for a picture
  std::vector<size_t> columns;  // for a table, the features of each; by default, one
};

// What is left empty follows from the rest and from the data: see with_defaults.
struct NetworkOptions {
  std::vector<size_t> hidden{128, 128};
  Activation activation = Activation::relu;
  Init init = Init::automatic;
  Optimizer optimizer = Optimizer::adam;
  std::optional<double> rate;
  std::optional<BatchSize> batch;
  std::optional<size_t> epochs;
  bool early_stopping = false;
  double l1 = 0;
  double l2 = 0;
  bool epsilon_in_root = false;
  bool no_shuffle = false;
  double dropout = 0;
  bool batch_norm = false;
  bool residual = false;
  bool pretrain = false;

  // For an MLP.
  std::optional<double> weight_decay;
  std::optional<Schedule> schedule;
  bool averages_weights = false;
  PreprocessingOptions preprocessing;
  std::optional<size_t> members;

  // In place of UpdateRule's own.
  std::optional<double> momentum;
  std::optional<double> adam_decay;
  std::optional<double> epsilon;  // as scikit-learn adds it: before the correction of bias
  bool nesterov = false;
  std::optional<double> alpha;  // more L2, divided by each batch's weight
  // Two softmax outputs share the weights w of one logistic output as ±w/2, and so pay half of its
  // L2 penalty. With this they pay all of it, as scikit-learn's binary classifier does.
  bool doubles_output_l2 = false;

  std::vector<size_t> grid;  // for a KAN: the intervals of each grid in turn
  size_t order = 3;
  double prune = 0;

  size_t experts = 0;  // for a mixture
  size_t top_k = 2;
  double balance = 0.1;

  std::vector<size_t> filters;  // for a convolutional network
  std::optional<ImageShape> image;

  TransformerOptions transformer;

  LossOptions loss;
};

// Fills in the rate and the batch size, where the optimizer has them.
NetworkOptions with_defaults(NetworkOptions options, size_t rows);

}  // namespace workings
