#include <algorithm>
#include <numeric>

#include "families/fit.h"

namespace workings {
namespace {

SvmType type_for(const SvmOptions& options, Task task) {
  if (options.one_class) return SvmType::one_class;
  if (task == Task::regression) return options.nu ? SvmType::nu_svr : SvmType::epsilon_svr;
  return options.nu ? SvmType::nu_svc : SvmType::c_svc;
}

// Whether these apply depends on the task, which only the data can tell.
void check_against_type(const SvmOptions& options, SvmType type) {
  const auto refuse = [&](bool wrong, const char* option) {
    if (wrong)
      throw UsageError(tr("an SVM of the type {0} does not take {1}", name_of(type), option));
  };
  refuse(options.c && (type == SvmType::nu_svc || type == SvmType::one_class), "--C");
  refuse(options.epsilon && type != SvmType::epsilon_svr, "--epsilon");
  refuse(options.probability && !separates_classes(type), "--probability");
}

// Later versions may have other defaults, so the record spells out those that matter.
SvmOptions filled_in(SvmOptions options, const SvmSettings& settings) {
  const KernelFunction& kernel = settings.kernel;
  if (settings.type != SvmType::nu_svc && settings.type != SvmType::one_class)
    options.c = settings.c;
  if (settings.type == SvmType::one_class) options.nu = settings.nu;
  if (settings.type == SvmType::epsilon_svr) options.epsilon = settings.epsilon;
  if (kernel.kind != KernelKind::linear) options.gamma = Gamma{kernel.gamma};
  if (kernel.kind == KernelKind::poly) options.degree = kernel.degree;
  options.tolerance = settings.tolerance;
  return options;
}

}  // namespace

SvmTraining svm_training(const FitRequest& request) {
  const SvmOptions& options = std::get<SvmOptions>(request.options.family);
  const TrainingSet& set = request.set;
  SvmSettings settings{
      .type = type_for(options, set.examples.task),
      .shrinking = !options.no_shrinking,
      .probability = options.probability,
      // Weights that balance the classes would distort the probabilities.
      .weighted_platt = !request.options.class_weight || request.options.columns.textbook,
      .seed = request.options.seed,
      .max_iterations = options.max_iterations,
      .device = request.options.device};
  check_against_type(options, settings.type);
  settings.kernel = {options.kernel, 1, options.degree.value_or(3),
                     options.coef0.value_or(Signed{}).value};
  if (options.gamma && options.gamma->value) {
    settings.kernel.gamma = *options.gamma->value;
  } else if (options.gamma && options.gamma->is_auto) {
    settings.kernel.gamma = 1 / static_cast<double>(feature_count(set.examples.features));
  } else if (options.kernel != KernelKind::linear) {
    settings.kernel.gamma = gamma_for_scale(set.examples.features, set.rows.train);
  }
  settings.c = options.c.value_or(settings.c);
  settings.nu = options.nu.value_or(settings.nu);
  settings.epsilon = options.epsilon.value_or(settings.epsilon);
  settings.tolerance = options.tolerance.value_or(settings.tolerance);
  settings.cache_mb = options.cache_mb.value_or(settings.cache_mb);
  return {set.examples,
          set.rows.train,
          settings,
          {},
          request.listener,
          request.cache,
          request.predicts_training_rows};
}

Fit SvmFamily::fit(const Options& options, const FitRequest& request, Notes& notes) {
  const SvmTraining training = svm_training(request);
  SvmFit found = train_svm(training);
  if (request.history != nullptr) request.history->support = found.support;
  Result result{found.support};
  SolverStatus worst = SolverStatus::converged;
  for (const Solution& solution : found.solutions) {
    result.iterations.push_back(solution.iterations);
    worst = std::max(worst, solution.status);
  }
  const size_t iterations = std::reduce(result.iterations.begin(), result.iterations.end());
  Fit fit{found.model, filled_in(options, training.settings), result, training.rows.size()};
  fit.end_after(iterations, worst == SolverStatus::converged);
  fit.training_predictions = std::move(found.training_predictions);
  if (worst == SolverStatus::interrupted) {
    fit.stopped = name_of(worst);
    notes.emplace_back(NoteCode::not_converged,
                       tr("the solver was interrupted, so this SVM has not converged"));
    return fit;
  }
  if (worst == SolverStatus::stalled) {
    fit.stopped = name_of(worst);
    fit.ending = tr("stalled after {0:iteration|iterations}", iterations);
  }
  if (worst != SolverStatus::converged) {
    notes.emplace_back(
        NoteCode::not_converged,
        training.settings.type == SvmType::nu_svc
            ? tr("the solver found no clear margin between the classes; raise --nu")
            : tr("the solver did not converge; scale the features, lower --C or raise --tol"));
  }
  return fit;
}

std::vector<NamedResult> SvmFamily::name_results(const Result& result) {
  const auto& [support, iterations] = result;
  return {{"iterations", std::reduce(iterations.begin(), iterations.end())},
          {"support_vectors", support.size()},
          {"support", std::vector<double>(support.begin(), support.end())},
          {"pair_iterations", std::vector<double>(iterations.begin(), iterations.end())}};
}

ScoreTraits SvmFamily::score_traits(const Model& model) {
  if (!separates_classes(model.parts().type)) return {};
  const std::vector<size_t>& classes = model.parts().classes;
  ScoreTraits traits{.has_margin = classes.size() == 2, .can_be_calibrated = true};
  for (const ClassPair pair : one_vs_one_pairs(classes.size()))
    traits.class_pairs.emplace_back(classes[pair.first], classes[pair.second]);
  return traits;
}

Text SvmFamily::describe(const Model& model) {
  const SvmParts& parts = model.parts();
  const KernelFunction& function = parts.kernel;
  Text kernel = tr("{0} kernel", name_of(function.kind));
  if (function.kind != KernelKind::linear && function.kind != KernelKind::precomputed) {
    kernel = tr("{0}, {1}", kernel, tr("{0} = {1}", "γ", function.gamma));
  }
  if (function.kind == KernelKind::poly) kernel = tr("{0}, degree {1}", kernel, function.degree);
  const auto is_support = [&](size_t v) {
    return parts.classes.size() > 2 || parts.coefficients[v] != 0;
  };
  return tr("{0}, {1}; {2:support vector|support vectors}", name_of(parts.type), kernel,
            std::ranges::count_if(all_rows(parts.size()), is_support));
}

}  // namespace workings
