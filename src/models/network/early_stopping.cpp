#include "models/network/early_stopping.h"

#include <algorithm>

namespace workings {
namespace {

constexpr size_t learning_rate_reductions = 3;
constexpr size_t exact_patience = 25;

// Patience is counted in steps too: an epoch of a small table is too short to show a trend.
size_t patience_for(size_t steps_per_epoch) {
  return std::clamp<size_t>(divide_up(50, steps_per_epoch), 3, 10);
}

}  // namespace

EarlyStopping::EarlyStopping(size_t steps_per_epoch, const NetworkOptions& options)
    : patience_(patience_for(steps_per_epoch)),
      reduces_rate_(options.schedule.value_or(Schedule::plateau) == Schedule::plateau) {
  // L-BFGS has no gradient noise and averaged weights have little, so smaller improvements count.
  if (options.optimizer == Optimizer::lbfgs) {
    patience_ = exact_patience;
    min_improvement_ = 0;
  } else if (options.averages_weights) {
    min_relative_improvement_ = 0.002;
    min_improvement_ = 2e-5;
  }
}

EarlyStopping::Advice EarlyStopping::after_epoch(double loss, const Network& network, size_t step) {
  if (loss < best_loss_) {
    best_loss_ = loss;
    best_ = network;
    best_step_ = step;
  }
  if (loss < last_gain_ * (1 - min_relative_improvement_) - min_improvement_) {
    last_gain_ = loss;
    idle_epochs_ = 0;
    return Advice::go_on;
  }
  ++idle_epochs_;
  if (idle_epochs_ == patience_ * (learning_rate_reductions + 1)) return Advice::stop;
  return reduces_rate_ && idle_epochs_ % patience_ == 0 ? Advice::reduce_learning_rate
                                                        : Advice::go_on;
}

void EarlyStopping::keep(Snapshot& snapshot, std::optional<Network>& best) {
  snapshot.keep("idle_epochs", idle_epochs_);
  snapshot.keep("last_gain", last_gain_);
  snapshot.keep("best_loss", best_loss_);
  snapshot.keep("best_step", best_step_);
  if (snapshot.restores()) {
    best_ = best;
  } else {
    best = best_;
  }
}

}  // namespace workings
