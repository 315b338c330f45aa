#include "families/fit.h"

namespace workings {

void Fit::end_after(size_t iterations, bool converged) {
  step = iterations;
  stopped = converged ? "converged" : "iteration_limit";
  ending = converged ? tr("converged after {0:iteration|iterations}", iterations)
                     : tr("reached the limit of {0:iteration|iterations}", iterations);
}

std::vector<NamedResult> Fit::named_results() const {
  return std::visit([](const auto& own) { return Families::name_results(own); }, result);
}

Fit fit_model(const FitRequest& request, Notes& notes) {
  Fit fit = std::visit([&](const auto& own) { return Families::fit(own, request, notes); },
                       request.options.family);
  if (request.set.examples.times.empty() || !fit.options_for_all_rows || request.is_checkpointed ||
      !goes_on(request.listener, {}))
    return fit;
  TrainOptions options = request.options;
  options.family = *fit.options_for_all_rows;
  if (request.history != nullptr) *request.history = {.rows = {request.set.rows.train}};
  Notes repeated;
  Fit again = fit_model({.set = request.set,
                         .options = options,
                         .start = request.start,
                         .listener = request.listener,
                         .history = request.history,
                         .detail = request.detail},
                        repeated);
  if (!goes_on(request.listener, {})) return fit;
  again.stopped = fit.stopped;
  again.ending = tr("{0}; then trained as long on all the rows", fit.ending);
  return again;
}

}  // namespace workings
