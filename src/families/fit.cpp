#include "families/fit.h"

namespace workings {

void Fit::end_after(size_t iterations, bool converged) {
  step = iterations;
  is_unconverged = !converged;
  stopped = converged ? "converged" : "iteration_limit";
  ending = converged ? tr("converged after {0:iteration|iterations}", iterations)
                     : tr("reached the limit of {0:iteration|iterations}", iterations);
}

std::vector<NamedResult> Fit::named_results() const {
  return std::visit([](const auto& own) { return Families::name_results(own); }, result);
}

ValidationLoss validation_loss_for(const FitRequest& request) {
  const TrainOptions& options = request.options;
  const TrainingSet& set = request.set;
  ValidationLoss loss = request.validation_loss;
  if (!loss) {
    // A threshold or a balance of the classes is applied only after the training.
    if (!options.metric || options.metric == Metric::log_loss ||
        (is_about_decisions(*options.metric) && (options.threshold || options.class_weight)))
      return {};
    loss = [&set, metric = *options.metric](const Predictions& predictions, const Rows& rows) {
      std::vector<double> truth;
      for (const Row row : rows) truth.push_back(set.truth[row]);
      const Scorer scorer(scoring_for(metric, set.schema.target), std::move(truth), predictions);
      return as_loss(metric, scorer.score());
    };
  }
  return [&set, loss](Predictions predictions, const Rows& rows) {
    unscale(set.schema.target, predictions.values);
    finish_values(set.schema.target, set.examples.offsets, rows, predictions.values);
    return loss(std::move(predictions), rows);
  };
}

Fit fit_model(const FitRequest& request, Notes& notes) {
  Fit fit = std::visit([&](const auto& own) { return Families::fit(own, request, notes); },
                       request.options.family);
  const Rows& rows = request.set.rows.train;
  const bool misses_rows = !request.set.examples.times.empty() ||
                           (request.options.is_tuned() && rows.size() < plenty_of_rows);
  if (!misses_rows || !fit.options_for_all_rows || request.is_one_run ||
      request.validation != nullptr || !goes_on(request.listener, {}))
    return fit;
  TrainOptions options = request.options;
  options.family = *fit.options_for_all_rows;
  if (request.history != nullptr) *request.history = {.rows = {rows}};
  FitRequest second{.set = request.set,
                    .options = options,
                    .start = request.start_is_resumed ? nullptr : request.start,
                    .listener = request.listener,
                    .history = request.history,
                    .detail = request.detail,
                    .predicts_training_rows = request.predicts_training_rows};
  second.checkpoints = {nullptr, request.checkpoints.is_due, request.checkpoints.save};
  Notes repeated;
  Fit again = fit_model(second, repeated);
  if (!goes_on(request.listener, {})) return fit;
  again.stopped = fit.stopped;
  again.ending = tr("{0}; then trained again on all the rows", fit.ending);
  return again;
}

}  // namespace workings
