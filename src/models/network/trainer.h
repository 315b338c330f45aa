#pragma once

#include <optional>

#include "base/progress.h"
#include "base/split.h"
#include "models/lbfgs.h"
#include "models/network/backend.h"
#include "models/network/early_stopping.h"
#include "models/network/options.h"
#include "models/network/weight_average.h"

namespace workings {

enum class Stopped { epochs, early_stopping, converged, epoch_limit };
constexpr auto names_of(Stopped) {
  return name_list("epochs", "early_stopping", "converged", "epoch_limit");
}

// What a trainer needs to resume, besides its arguments and its network.
struct TrainerState {
  Snapshot::Lists lists;
  std::optional<Network> best;
};

// Trains a network one step at a time. A run is a function of its arguments alone, so step N can
// be reached again by making a new trainer and stepping N times.
class Trainer {
 public:
  // `options` must have been through with_defaults. Borrows the examples. Early stopping sets some
  // of the rows aside, unless it is given `validation` rows.
  Trainer(Network start, const Examples& examples, const Rows& rows, const NetworkOptions& options,
          uint64_t seed, Device device = Device::cpu, const Rows* validation = nullptr);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  // The memory that training needs, besides the flat buffer of `size` parameters itself.
  static double bytes_needed(size_t size, Optimizer optimizer);

  // One mini-batch, or one iteration of L-BFGS. Throws if the loss is no longer finite.
  // Records what Backprop does, and the flat buffers "parameters", "gradients", "velocity" and
  // "squares"; those that the step changes also as "new_parameters" and so on. L-BFGS adds its
  // "direction", and gives the length of its step as the rule's learning rate. Weight averaging
  // adds "average". A GPU records nothing.
  void step(Recorder* recorder = nullptr);

  // Throws if the optimizer does not keep such state.
  void set_optimizer_state(const OptimizerState& state);

  void stop_early_on(ValidationLoss loss) { watched_loss_ = std::move(loss); }

  TrainerState state();
  // Call it on a new trainer that was given the saved network. The run then continues bit for bit.
  void resume(TrainerState state);

  // The network that the next step will start from: a KAN's grids are updated first if that is due.
  const Network& ready_network();

  // Ends the run after this epoch, as if it had been the last.
  void stop() { stopped_ = stopped_.value_or(Stopped::epochs); }
  std::optional<Stopped> stopped() const { return stopped_; }
  size_t steps() const { return steps_; }
  size_t updates() const { return updates_; }  // steps since the optimizer was last reset
  size_t epochs() const { return epochs_; }    // completed
  bool is_between_epochs() const { return epoch_rows_ == 0; }
  size_t steps_per_epoch() const {
    return divide_up(rows_.train.size() - (joins_last_row_ ? 1 : 0), batch_rows_);
  }
  const Split& rows() const { return rows_; }  // the training rows and the validation rows
  std::span<const Row> last_batch() const { return batch_; }
  const UpdateRule& last_rule() const { return rule_; }
  Progress progress() const;
  // The regularized risk: the epoch's mean loss plus the L2 penalty of the current weights.
  double risk() const;
  // The gradient's largest entry. Only L-BFGS knows it; for the others it is infinite.
  double gradient_norm() const { return lbfgs_ ? lbfgs_->gradient_norm() : HUGE_VAL; }
  double learning_rate() const { return learning_rate_; }
  void set_learning_rate(double rate) { learning_rate_ = rate; }
  const Network& network() const {
    backend_->fetch();
    return network_;
  }

  const std::optional<WeightAverage>& average() const { return average_; }
  // What would predict now: the averaged weights if there are any, or else the network's own.
  const Network& model() const { return average_ ? average_->network() : network(); }

  // The weights to keep, and the step that gave them: with early stopping the best, else the last.
  Network result() const { return pruned(has_best() ? *early_stopping_->best() : model()); }
  // Prunes a KAN, if the options ask for that.
  Network pruned(const Network& network) const;
  size_t result_step() const { return has_best() ? early_stopping_->best_step() : steps_; }

 private:
  bool has_best() const { return early_stopping_ && early_stopping_->best(); }
  void keep(Snapshot& snapshot, std::optional<Network>& best);
  void reset_optimizer();
  void regrid_if_due();
  void shuffle_rows();
  void take_batch();
  uint64_t dropout_seed() const { return Random(seed_, Stream::dropout, steps_).bits(); }
  double first_order_step(Recorder* recorder);
  double lbfgs_step(Recorder* recorder);
  void record_state(const std::string& prefix, Recorder& recorder) const;
  void end_epoch();
  double loss_of_model(const Rows& rows);
  std::optional<Stopped> check_stopping();
  void require_finite(bool finite) const;

  NetworkOptions options_;
  uint64_t seed_;
  Device device_;
  const Examples& examples_;
  Network network_;
  Split rows_;
  size_t batch_rows_;
  bool joins_last_row_;  // batch norm needs two rows, so one left over joins the batch before
  OptimizerState optimizer_;
  std::unique_ptr<Backend> backend_;

  // A KAN trains on each of its grids in turn.
  size_t grid_ = 0;
  size_t grid_epochs_ = 0;
  std::optional<size_t> due_regrid_;  // regrid's `intervals`

  double learning_rate_ = 0;
  UpdateRule rule_;
  std::optional<Lbfgs> lbfgs_;
  bool has_converged_ = false;  // L-BFGS found no step that lowers the loss
  std::optional<EarlyStopping> early_stopping_;
  ValidationLoss watched_loss_;
  std::optional<WeightAverage> average_;

  Rows order_;
  std::span<const Row> batch_;
  size_t steps_ = 0;
  size_t updates_ = 0;  // since the optimizer was last reset
  size_t epochs_ = 0;
  size_t epoch_rows_ = 0;  // used so far in this epoch
  double epoch_loss_ = 0;  // their mean loss
  std::optional<double> validation_loss_;
  std::optional<Stopped> stopped_;
};

}  // namespace workings
