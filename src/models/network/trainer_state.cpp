// Saving a trainer, and resuming from what was saved.
#include "models/network/trainer.h"

namespace workings {

void Trainer::keep(Snapshot& snapshot, std::optional<Network>& best) {
  snapshot.keep("steps", steps_);
  snapshot.keep("updates", updates_);
  snapshot.keep("epochs", epochs_);
  snapshot.keep("epoch_rows", epoch_rows_);
  snapshot.keep("epoch_loss", epoch_loss_);
  snapshot.keep("grid", grid_);
  snapshot.keep("grid_epochs", grid_epochs_);
  snapshot.keep("due_regrid", due_regrid_);
  snapshot.keep("rate", learning_rate_);
  snapshot.keep("velocity", optimizer_.velocity);
  snapshot.keep("squares", optimizer_.squares);
  if (early_stopping_) early_stopping_->keep(snapshot, best);
  if (average_) average_->keep(snapshot);
  bool has_lbfgs = lbfgs_.has_value();
  snapshot.keep("has_lbfgs", has_lbfgs);
  if (has_lbfgs && !lbfgs_) lbfgs_.emplace(network_.parameters().size());
  if (has_lbfgs) lbfgs_->keep(snapshot);
}

TrainerState Trainer::state() {
  backend_->fetch();
  Snapshot snapshot;
  std::optional<Network> best;
  keep(snapshot, best);
  return {std::move(snapshot.lists), std::move(best)};
}

void Trainer::resume(TrainerState state) {
  Snapshot snapshot(std::move(state.lists));
  keep(snapshot, state.best);
  const std::vector<size_t>& grids = options_.grid;
  Snapshot::require(epoch_rows_ < order_.size() && epoch_rows_ % batch_rows_ == 0);
  Snapshot::require(grids.empty() ? grid_ == 0 && !due_regrid_ : grid_ < grids.size());
  Snapshot::require(due_regrid_.value_or(0) == 0 || due_regrid_ == grids[grid_]);
  Snapshot::require(!state.best || (state.best->inputs() == network_.inputs() &&
                                    state.best->outputs() == network_.outputs() &&
                                    state.best->loss() == network_.loss() &&
                                    state.best->has<Kan>() == network_.has<Kan>()));
  backend_->send();
  shuffle_rows();
}

}  // namespace workings
