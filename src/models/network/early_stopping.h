#pragma once

#include <limits>

#include "base/matrix.h"

namespace workings {

// Watches a loss from epoch to epoch, and remembers the best weights.
class EarlyStopping {
 public:
  enum class Advice { go_on, slow_down, stop };

  explicit EarlyStopping(size_t steps_per_epoch);

  Advice after_epoch(double loss, const Buffer& parameters, size_t step);

  const Buffer& best_parameters() const { return best_parameters_; }
  size_t best_step() const { return best_step_; }

 private:
  size_t patience_;
  size_t idle_epochs_ = 0;
  double last_gain_ = std::numeric_limits<double>::infinity();  // the loss at the last real gain
  double best_loss_ = std::numeric_limits<double>::infinity();
  Buffer best_parameters_;
  size_t best_step_ = 0;
};

}  // namespace workings
