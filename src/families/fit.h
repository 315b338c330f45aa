#pragma once

#include "base/progress.h"
#include "models/cluster/kmeans.h"
#include "models/detail.h"
#include "models/linear/perceptron.h"
#include "models/network/trainer.h"
#include "models/svm/training.h"
#include "models/trees/forest.h"
#include "pipeline/history.h"
#include "pipeline/training_set.h"

namespace workings {

// What fitting one model gives, whatever its kind.
struct Fit {
  std::shared_ptr<const Model> model;
  TrainOptions options;                              // with defaults filled in
  size_t rows = 0;                                   // that the weights were fitted to
  size_t step = 0;                                   // that they came from
  std::map<std::string, size_t> counts;              // such as "epochs", for programs
  std::string stopped;                               // why it ended, as a word for programs
  Text ending;                                       // and for people
  std::map<std::string, double> figures;             // such as "out_of_bag"
  std::map<std::string, std::vector<double>> lists;  // such as "importances"
};

// Of a solver that goes on until it converges or reaches its limit.
inline Fit iterated_fit(std::shared_ptr<const Model> model, const TrainOptions& options,
                        size_t rows, size_t iterations, bool converged) {
  return {.model = std::move(model),
          .options = options,
          .rows = rows,
          .step = iterations,
          .counts = {{"iterations", iterations}},
          .stopped = converged ? "converged" : "iteration_limit",
          .ending = converged ? tr("converged after {0:iteration|iterations}", iterations)
                              : tr("reached the limit of {0:iteration|iterations}", iterations)};
}

// For a network's run that must outlive its process.
struct Checkpoints {
  const TrainerState* resumed = nullptr;  // of the run whose network is the `start`
  std::function<bool()> is_due;
  // Also called if the run is interrupted.
  std::function<void(const Fit& so_far, TrainerState state)> save;
};

struct FitRequest {
  const TrainingSet& set;
  const TrainOptions& options;
  const Model* start = nullptr;  // the model to go on from
  ProgressListener listener;
  History* history = nullptr;  // to fill in, if wanted
  Checkpoints checkpoints;
  // For a caller with its own rules for a network's rate and end. False ends the training.
  std::function<bool(Trainer&)> after_epoch;
  Detail detail = Detail::figures;
};

Fit fit_network(const FitRequest& request, Notes& notes);
Text describe_network(const Model& model);
// With the defaults filled in.
NetworkOptions network_options(const FitRequest& request);
// The given start, or a new network, pretrained if that is asked for.
Network starting_network(const FitRequest& request);
// How many of the rows wake each expert of the first layer.
std::vector<size_t> expert_loads(const Network& network, const Features& features, const Rows& rows,
                                 const Communicator& communicator = Communicator::self);

Fit fit_linear(const FitRequest& request, Notes& notes);
Text describe_linear(const Model& model);
PerceptronSettings perceptron_settings(const TrainOptions& options);

Fit fit_svm(const FitRequest& request, Notes& notes);
Text describe_svm(const Model& model);
SvmTraining svm_training(const FitRequest& request);

Fit fit_exact_trees(const FitRequest& request, Notes& notes);
Fit fit_boosted_trees(const FitRequest& request, Notes& notes);
Text describe_trees(const Model& model);
ForestTraining forest_training(const FitRequest& request);

Fit fit_clusters(const FitRequest& request, Notes& notes);
Text describe_clusters(const Model& model);
KmeansTraining kmeans_training(const FitRequest& request);

}  // namespace workings
