#include "families/linear/family.h"

namespace workings {

Text LinearFamily::title() { return tr("Linear models"); }

// Logistic regression converges ever more slowly as a table widens.
std::vector<Kind> LinearFamily::kinds() {
  return {{"perceptron", {.rank = 90, .wide_rank = 60}},
          {"logistic", {.rank = 20, .wide_rank = 90}},
          {"linear", {.rank = 30, .wide_rank = 30}}};
}

void LinearFamily::bind_options(Options& options, const Kind& kind, OptionList& list) {
  if (kind.name == "perceptron") {
    list.add("init", options.init);
    list.add("lr", options.rate);
    list.add("epochs", options.epochs);
    list.add("no-shuffle", options.no_shuffle);
  } else if (kind.name == "logistic") {
    list.add("C", options.c);
  } else {
    list.add("l1", options.l1);
    list.add("l2", options.l2);
    bind_loss(options.loss, list);
  }
  if (kind.name != "perceptron") list.add("tol", options.tolerance);
  list.begin(OptionGroup::hidden);
  list.add("patience", options.patience);
  list.add("least-gain", options.min_improvement);
  list.add("keep-last", options.keep_last);
  list.add("positive-weights", options.positive_weights);
  list.add("most-iterations", options.max_iterations);
  list.add("no-bias", options.no_bias);
}

void LinearFamily::complete_options(Options& options, const OptionContext&) {
  complete_loss(options.loss);
  const Loss loss = options.loss.function().kind;
  forbid_together(loss != Loss::squared && options.l1 > 0, "--l1",
                  "--loss " + std::string(name_of(loss)));
  require_positive("--lr", options.rate);
  require_positive("--epochs", options.epochs);
  require_positive("--patience", options.patience);
  require_positive("--C", options.c);
  require_positive("--tol", options.tolerance);
  require_positive("--most-iterations", options.max_iterations);
}

Traits LinearFamily::traits(const Options& options, const Kind& kind) {
  if (kind.name != "linear") {
    return {.inputs = {.takes_sparse = true, .task = Task::classification},
            .learns_probabilities = kind.name == "logistic"};
  }
  InputNeeds inputs = with_loss({.takes_sparse = true, .task = Task::regression}, options.loss);
  // An exponential must not run away beyond the training range.
  if (inputs.link == Link::identity) inputs.extrapolation = Extrapolation::linear;
  return {inputs};
}

std::vector<OptionValues> LinearFamily::candidates(const Options&, const Kind& kind,
                                                   const TrainingSet& set) {
  if (kind.name == "linear" && set.schema.has_text()) return {{}, {{"l2", "0.0001"}}};
  if (kind.name == "perceptron") return {{{"epochs", "20"}}, {{"epochs", "100"}}};
  if (kind.name == "logistic") return {{}, {{"C", "0.03"}}, {{"C", "30"}}};
  return {{}, {{"l2", "0.1"}}};
}

}  // namespace workings
