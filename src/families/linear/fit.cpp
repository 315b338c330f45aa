#include <algorithm>

#include "families/fit.h"

namespace workings {
namespace {

constexpr double classifier_tolerance = 1e-6;
// With thousands of terms, the last digits take minutes and change hardly any answer.
constexpr double classifier_tolerance_for_text = 1e-3;
constexpr double least_squares_tolerance = 1e-7;
constexpr size_t classifier_iterations = 10'000;
constexpr size_t least_squares_sweeps = 100'000;
constexpr double l2_for_text = 3;  // on the sum of the rows' losses

Fit fit_by_perceptron_rule(LinearOptions options, const FitRequest& request) {
  PerceptronSettings settings = perceptron_settings(request);
  settings.start = request.start_as<LinearModel>();
  options.rate = settings.rate;
  options.epochs = settings.max_epochs;
  const Rows& rows = request.set.rows.train;
  const PerceptronFit result =
      fit_perceptron(request.set.examples, rows, settings, request.listener);
  const Text effort = tr("{0:update|updates} in {1:epoch|epochs}", result.updates, result.epochs);
  Fit fit{.model = std::make_shared<LinearModel>(result.model),
          .options = options,
          .result = LinearResult{result.epochs, result.updates},
          .rows = rows.size(),
          .step = result.updates,
          .stopped = result.separated ? "converged" : "epoch_limit",
          .ending = result.separated ? tr("{0}; no mistakes are left", effort)
                                     : tr("{0}; mistakes remain, so the classes may not be "
                                          "linearly separable. Kept the best weights seen",
                                          effort)};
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

LinearFit solve_linear(const LinearOptions& options, const LinearSettings& settings,
                       const FitRequest& request) {
  const Examples& examples = request.set.examples;
  const Rows& rows = request.set.rows.train;
  const LinearPenalty penalty{options.c.value_or(1), options.l1_ratio.value_or(0),
                              options.bias_feature};
  if (request.options.kind->name == "logistic")
    return fit_logistic(examples, rows, penalty, settings, request.start_as<LinearModel>());
  if (request.options.kind->name == "linear-svm") {
    const LinearSvmProblem problem{penalty, !options.plain_hinge, options.positive_weights,
                                   request.options.seed};
    return fit_linear_svm(examples, rows, problem, settings);
  }
  const LossFunction loss = options.loss.function();
  const double l2 = options.l2.value_or(0);
  if (loss.kind != Loss::squared) return fit_generalized(examples, rows, loss, l2, settings);
  return fit_least_squares(examples, rows, options.l1, l2, settings, options.nonnegative);
}

}  // namespace

PerceptronSettings perceptron_settings(const FitRequest& request) {
  const auto& options = std::get<LinearOptions>(request.options.family);
  const PerceptronSettings usual;
  return {.rate = options.rate.value_or(usual.rate),
          .max_epochs = options.epochs.value_or(usual.max_epochs),
          .max_updates = options.max_updates.value_or(usual.max_updates),
          .init = options.init,
          .shuffle = !options.no_shuffle,
          .seed = request.options.seed,
          .patience = options.patience.value_or(usual.patience),
          .min_improvement = options.min_improvement.value_or(usual.min_improvement),
          .keep_last = options.keep_last,
          .positive_weights = options.positive_weights,
          .has_bias = !options.no_bias};
}

Fit LinearFamily::fit(const Options& options, const FitRequest& request, Notes& notes) {
  const std::string& kind = request.options.kind->name;
  if (kind == "perceptron") return fit_by_perceptron_rule(options, request);
  const bool classifies = kind != "linear";
  Options used = options;
  const bool has_text = request.set.schema.has_text();
  if (!used.tolerance && classifies && has_text) used.tolerance = classifier_tolerance_for_text;
  if (!used.tolerance) used.tolerance = classifies ? classifier_tolerance : least_squares_tolerance;
  if (classifies && !used.c) used.c = 1;
  const Rows& rows = request.set.rows.train;
  // Without a penalty, thousands of terms would fit every training row.
  if (!classifies && !used.l2 && used.l1 == 0 && has_text)
    used.l2 = l2_for_text / static_cast<double>(rows.size());
  const LinearSettings settings{
      *used.tolerance,
      used.max_iterations.value_or(classifies ? classifier_iterations : least_squares_sweeps),
      !used.no_bias, request.listener, request.options.columns.column_scale() == Scale::robust};
  const LinearFit found = solve_linear(used, settings, request);
  Fit fit{std::make_shared<LinearModel>(found.model), used, Result{found.iterations}, rows.size()};
  fit.end_after(found.iterations, found.converged);
  if (!found.converged) {
    notes.emplace_back(
        NoteCode::not_converged,
        tr("the solver did not converge; stronger regularization or a larger --tol would help"));
  } else if (found.iterations == 0) {
    fit.ending = tr("solved directly");
  }
  return fit;
}

std::vector<NamedResult> LinearFamily::name_results(const Result& result) {
  if (result.updates) return {{"epochs", result.iterations}, {"updates", *result.updates}};
  return {{"iterations", result.iterations}};
}

Text LinearFamily::describe(const Model& model) {
  size_t zeros = 0;
  for (size_t s = 0; s < model.scores(); ++s) zeros += std::ranges::count(model.weights(s), 0.0);
  Text shape =
      tr("{0:weight|weights} and {1:bias|biases}", model.scores() * model.inputs(), model.scores());
  return zeros == 0 ? shape : tr("{0}; weights of 0: {1}", shape, zeros);
}

}  // namespace workings
