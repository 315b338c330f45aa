#pragma once

#include "base/progress.h"
#include "families/history.h"
#include "families/options.h"
#include "models/detail.h"
#include "models/fit_cache.h"

namespace workings {

// What validation rows showed of how long to train, in the units of Traits::length_option.
struct TrainingLength {
  size_t run = 0;
  size_t best = 0;
  // A pilot run may take a shortcut, such as a higher learning rate, which these options describe.
  OptionValues shortcut;
  size_t wanted = 0;            // without the shortcut
  bool needs_shortcut = false;  // since that would be too long
};

// What fitting one model gives.
struct Fit {
  Model model;
  Families::AnyOptions options;  // with their defaults filled in
  Families::AnyResult result;
  size_t rows = 0;              // the number of rows that the weights were fitted to
  size_t step = 0;              // the training step that the weights came from
  std::string stopped;          // why the training ended, as a word for programs
  Text ending;                  // the same for people
  bool is_unconverged = false;  // a solver stopped short of its tolerance
  // If validation rows chose how long to train: the options that train as long on all the rows.
  std::optional<Families::AnyOptions> options_for_all_rows;
  TrainingLength length;
  // The model's predictions for the training rows, if they were asked for and the training knows
  // them already. They lack any scores that no metric needs.
  std::optional<Predictions> training_predictions;

  // Sets `step` and the fields after it, for a solver that runs until it converges or reaches its
  // limit.
  void end_after(size_t iterations, bool converged);
  std::vector<NamedResult> named_results() const;
};

// For a model that learns by gradient steps, and whose run must outlive its process.
struct Checkpoints {
  const TrainerState* resumed = nullptr;  // the state of the run that reached the starting model
  std::function<bool()> is_due;
  // It is also called when the run is interrupted.
  std::function<void(const Fit& so_far, TrainerState state)> save;
};

struct FitRequest {
  const TrainingSet& set;
  const TrainOptions& options;
  const Model* start = nullptr;  // the model to go on from, which is of the same kind
  ProgressListener listener;
  History* history = nullptr;  // filled in if it is given
  Checkpoints checkpoints;
  EpochListener after_epoch;
  Detail detail = Detail::figures;
  bool is_one_run = false;        // it must not be trained again
  bool start_is_resumed = false;  // the start is this run's own checkpoint
  FitCache* cache = nullptr;      // shared by the fits on this set
  bool predicts_training_rows = false;
  // These two need a Traits::length_option. With validation rows, the fit is a pilot run, which
  // only has to find the length. It is asked after each epoch or round whether the time is up.
  const Rows* validation = nullptr;
  std::function<bool()> is_time_up;
  ValidationLoss validation_loss;  // in place of --metric; it gets values in the target's units

  template <class Own>
  const Own* start_as() const {
    return start != nullptr ? &start->get<Own>() : nullptr;
  }
};

// For early stopping on --metric. It is empty if the training's own loss serves.
ValidationLoss validation_loss_for(const FitRequest& request);

// From this many rows, the few that early stopping holds back are not missed.
inline constexpr size_t plenty_of_rows = 100'000;

// Under a split in time, early stopping holds back the latest rows, which matter most to a
// forecast. So the model is then trained a second time, for as long, on all the rows. So is a tuned
// model that has no plenty of rows.
Fit fit_model(const FitRequest& request, Notes& notes);

}  // namespace workings
