#pragma once

#include <limits>

#include "models/network/network.h"
#include "models/snapshot.h"

namespace workings {

// Watches a loss from epoch to epoch, and remembers the best network.
class EarlyStopping {
 public:
  enum class Advice { go_on, slow_down, stop };

  // An `exact` optimizer has no noise, so it may be after a very small loss.
  EarlyStopping(size_t steps_per_epoch, bool exact);

  Advice after_epoch(double loss, const Network& network, size_t step);
  void renew_patience() { idle_epochs_ = 0; }

  const std::optional<Network>& best() const { return best_; }
  size_t best_step() const { return best_step_; }

  void keep(Snapshot& snapshot, std::optional<Network>& best);

 private:
  size_t patience_;
  double least_gain_;
  size_t idle_epochs_ = 0;
  double last_gain_ = std::numeric_limits<double>::infinity();  // the loss at the last real gain
  double best_loss_ = std::numeric_limits<double>::infinity();
  std::optional<Network> best_;
  size_t best_step_ = 0;
};

}  // namespace workings
