#include <algorithm>

#include "pipeline/fit.h"

namespace workings {
namespace {

constexpr double logistic_tolerance = 1e-6;
constexpr double least_squares_tolerance = 1e-7;
constexpr size_t logistic_iterations = 10'000;
constexpr size_t least_squares_sweeps = 100'000;

Fit fit_by_mistakes(const FitRequest& request) {
  PerceptronSettings settings = perceptron_settings(request.options);
  settings.start = dynamic_cast<const LinearModel*>(request.start);
  const Rows& rows = request.set.rows.train;
  const PerceptronFit result =
      fit_perceptron(request.set.examples, rows, settings, request.listener);
  const Text effort = tr("{0:update|updates} in {1:epoch|epochs}", result.updates, result.epochs);
  Fit fit{.model = std::make_shared<LinearModel>(result.model),
          .options = request.options,
          .rows = rows.size(),
          .step = result.updates,
          .counts = {{"epochs", result.epochs}, {"updates", result.updates}},
          .stopped = result.separated ? "converged" : "epoch_limit",
          .ending = result.separated ? tr("{0}; no mistakes are left", effort)
                                     : tr("{0}; mistakes remain, so a line may not be able to "
                                          "separate the classes. Kept the best weights seen",
                                          effort)};
  fit.options.network.rate = settings.rate;
  fit.options.network.epochs = settings.max_epochs;
  if (request.history == nullptr) return fit;
  History& history = *request.history;
  // A shorter run is the start of the longer one.
  for (size_t epochs = 1; epochs < result.epochs; ++epochs) {
    if (!history.is_due(epochs, 1.5)) continue;
    settings.max_epochs = epochs;
    const PerceptronFit shorter = fit_perceptron(request.set.examples, rows, settings, {});
    history.add(epochs, std::make_shared<LinearModel>(shorter.model));
  }
  history.kept = result.epochs;
  history.add(history.kept, fit.model);
  return fit;
}

}  // namespace

PerceptronSettings perceptron_settings(const TrainOptions& options) {
  const NetworkOptions& own = options.network;
  const PerceptronSettings usual;
  return {.rate = own.rate.value_or(usual.rate),
          .max_epochs = own.epochs.value_or(usual.max_epochs),
          .init = own.init,
          .shuffle = !own.no_shuffle,
          .seed = options.seed,
          .patience = options.solver.patience.value_or(usual.patience),
          .min_improvement = options.solver.least_gain.value_or(usual.min_improvement),
          .keep_last = options.solver.keep_last,
          .positive_weights = options.solver.positive_weights};
}

Fit fit_linear(const FitRequest& request, Notes& notes) {
  TrainOptions options = request.options;
  if (options.model == ModelKind::perceptron) return fit_by_mistakes(request);
  const bool logistic = options.model == ModelKind::logistic;
  SvmOptions& solver = options.svm;
  if (!solver.tolerance) solver.tolerance = logistic ? logistic_tolerance : least_squares_tolerance;
  if (logistic && !solver.c) solver.c = 1;
  const Examples& examples = request.set.examples;
  const Rows& rows = request.set.rows.train;
  const LinearSettings settings{
      *solver.tolerance,
      options.solver.most_iterations.value_or(logistic ? logistic_iterations
                                                       : least_squares_sweeps),
      !options.solver.no_bias, request.listener, options.columns.column_scale() == Scale::robust};
  const LinearFit result = logistic ? fit_logistic(examples, rows, *solver.c, settings)
                                    : fit_least_squares(examples, rows, options.network.l1,
                                                        options.network.l2, settings);
  Fit fit = iterated_fit(std::make_shared<LinearModel>(result.model), options, rows.size(),
                         result.iterations, result.converged);
  if (!result.converged) {
    notes.push_back(
        tr("the solver did not converge; a stronger penalty or a larger --tol would help"));
  } else if (result.iterations == 0) {
    fit.ending = tr("solved directly");
  }
  return fit;
}

Text describe_linear(const Model& model) {
  const auto& linear = dynamic_cast<const LinearModel&>(model);
  size_t zeros = 0;
  for (size_t s = 0; s < linear.scores(); ++s) zeros += std::ranges::count(linear.weights(s), 0.0);
  Text shape = tr("{0:weight|weights} and {1:bias|biases}", linear.scores() * linear.inputs(),
                  linear.scores());
  return zeros == 0 ? shape : tr("{0}; weights of 0: {1}", shape, zeros);
}

}  // namespace workings
