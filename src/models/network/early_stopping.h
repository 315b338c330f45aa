#pragma once

#include <limits>

#include "models/network/network.h"
#include "models/network/options.h"
#include "models/snapshot.h"

namespace workings {

// Watches a loss from epoch to epoch, and remembers the best network.
class EarlyStopping {
 public:
  enum class Advice { go_on, reduce_learning_rate, stop };

  EarlyStopping(size_t steps_per_epoch, const NetworkOptions& options);

  Advice after_epoch(double loss, const Network& network, size_t step);
  void renew_patience() { idle_epochs_ = 0; }

  const std::optional<Network>& best() const { return best_; }
  size_t best_step() const { return best_step_; }

  void keep(Snapshot& snapshot, std::optional<Network>& best);

 private:
  size_t patience_;
  // To count as an improvement, the loss must fall by this fraction plus this amount.
  double min_relative_improvement_ = 0.01;
  double min_improvement_ = 1e-4;
  bool reduces_rate_;
  size_t idle_epochs_ = 0;
  double last_gain_ = std::numeric_limits<double>::infinity();  // the loss at the last improvement
  double best_loss_ = std::numeric_limits<double>::infinity();
  std::optional<Network> best_;
  size_t best_step_ = 0;
};

}  // namespace workings
