#pragma once

#include "base/progress.h"
#include "families/history.h"
#include "families/options.h"
#include "models/detail.h"
#include "models/fit_cache.h"

namespace workings {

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
  bool is_checkpointed = false;  // it must then be one run, on every rank
  FitCache* cache = nullptr;     // shared by the fits on this set
  bool predicts_training_rows = false;

  template <class Own>
  const Own* start_as() const {
    return start != nullptr ? &start->get<Own>() : nullptr;
  }
};

// For early stopping on --metric. It is empty if the training's own loss serves.
ValidationLoss validation_loss_for(const FitRequest& request);

// Under a split in time, early stopping holds back the latest rows, which matter most to a
// forecast. So the model is then trained a second time, for as long, on all the rows.
Fit fit_model(const FitRequest& request, Notes& notes);

}  // namespace workings
