#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "kernels/activation.h"
#include "kernels/update.h"

namespace workings {

enum class Init { automatic, xavier, fan_in, kaiming, lecun };
constexpr auto names_of(Init) { return name_list("auto", "xavier", "fan_in", "kaiming", "lecun"); }

struct BatchSize {
  static constexpr size_t full = std::numeric_limits<size_t>::max();
  size_t rows = full;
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
};

// Fills in the rate and the batch size, where the optimizer has them.
NetworkOptions with_defaults(NetworkOptions options, size_t rows);

}  // namespace workings
