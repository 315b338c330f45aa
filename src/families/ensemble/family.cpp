#include "families/fit.h"

namespace workings {

Text EnsembleFamily::title() { return tr("Ensembles"); }

std::vector<Kind> EnsembleFamily::kinds() { return {{"ensemble"}}; }

void EnsembleFamily::bind_options(Options& options, const Kind&, OptionList& list) {
  list.add("budget", options.budget, "SECONDS",
           tr("The most time to take, without the report (default: 60)"));
  list.add("models", options.models, "A,B",
           tr("The kinds to try (default: all that suit the data, and their ensemble)"));
  list.add("candidates", options.candidates, "'A; B'",
           tr("Try exactly these, such as '--model boost --leaves 6; --model mlp'"));
  list.add("sample", options.sample, "N",
           tr("Compare the candidates on at most N rows (default: by the budget)"));
  list.add("lengths", options.lengths, "N,N",
           tr("To repeat a run: how long each of the --candidates trains on all the rows"));
  bind_loss(options.loss, list);
  list.add("increasing", options.increasing);
  list.add("decreasing", options.decreasing);
  list.add("image", options.image);
  list.begin(OptionGroup::hidden);
  list.add("cv", options.folds);  // the commands declare it, since any model can be cross-validated
}

void EnsembleFamily::complete_options(Options& options, const OptionContext&) {
  complete_loss(options.loss);
  require_usage(options.folds.value_or(2) >= 2, tr("{0} must be at least 2", "--cv"));
  require_between("--sample", options.sample, 1, UINT32_MAX);
  require_usage(options.lengths.empty() || options.candidates,
                tr("{0} needs {1}", "--lengths", "--candidates"));
}

Traits EnsembleFamily::traits(const Options& options, const Kind&) {
  return {.inputs = with_loss({.image = options.image.has_value(), .image_shape = options.image},
                              options.loss),
          .learns_probabilities = true,
          .is_ensemble = true};
}

// It is made of the other kinds' candidates.
std::vector<OptionValues> EnsembleFamily::candidates(const Options&, const Kind&,
                                                     const TrainingSet&) {
  return {};
}

Fit EnsembleFamily::fit(const Options&, const FitRequest&, Notes&) {
  throw UsageError(tr("an ensemble cross-validates its own members, so it cannot be a candidate"));
}

Text EnsembleFamily::describe(const Model& model) {
  return tr("a blend of {0:member|members}", model.weights().size());
}

}  // namespace workings
