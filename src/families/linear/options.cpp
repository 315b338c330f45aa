#include "families/linear/family.h"

namespace workings {

Text LinearFamily::title() { return tr("Linear models"); }

// Logistic regression converges ever more slowly as a table widens.
std::vector<Kind> LinearFamily::kinds() {
  return {{"perceptron", {.rank = 150, .wide_rank = 150}},
          {"logistic", {.rank = 30, .wide_rank = 90, .interval = 50}},
          {"linear", {.rank = 30, .wide_rank = 30, .interval = 50}},
          {"linear-svm", {.only_if_asked = true}}};
}

void LinearFamily::bind_options(Options& options, const Kind& kind, OptionList& list) {
  if (kind.name == "perceptron") {
    list.add("init", options.init);
    list.add("lr", options.rate);
    list.add("epochs", options.epochs);
    list.add("no-shuffle", options.no_shuffle);
  } else if (kind.name != "linear") {
    list.add("C", options.c);
    list.add("l1-ratio", options.l1_ratio, "F",
             tr("logistic and linear-svm: the share of the regularization that is L1, from 0 (the "
                "default) to 1"));
  } else {
    list.add("l1", options.l1);
    list.add("l2", options.l2);
    bind_loss(options.loss, list);
  }
  if (kind.name != "perceptron") {
    list.add("tol", options.tolerance);
    bind_embedding(options.preprocessing, list);
  }
  list.begin(OptionGroup::hidden);
  list.add("patience", options.patience);
  list.add("least-gain", options.min_improvement);
  list.add("keep-last", options.keep_last);
  list.add("positive-weights", options.positive_weights);
  list.add("most-iterations", options.max_iterations);
  list.add("most-updates", options.max_updates);
  list.add("bias-feature", options.bias_feature);
  list.add("no-bias", options.no_bias);
  list.add("plain-hinge", options.plain_hinge);
  list.add("nonnegative", options.nonnegative);
}

void LinearFamily::complete_options(Options& options, const OptionContext& context) {
  complete_loss(options.loss);
  check_preprocessing(options.preprocessing);
  const Loss loss = options.loss.function().kind;
  forbid_together(loss != Loss::squared && options.l1 > 0, "--l1",
                  option_text("loss " + name_of(loss)));
  forbid_together(loss != Loss::squared && options.nonnegative, "--nonnegative",
                  option_text("loss " + name_of(loss)));
  forbid_together(options.plain_hinge && options.l1_ratio > 0, "--plain-hinge", "--l1-ratio");
  require_positive("--lr", options.rate);
  require_positive("--epochs", options.epochs);
  require_positive("--patience", options.patience);
  require_positive("--C", options.c);
  require_usage(options.l1_ratio.value_or(0) <= 1, tr("{0} must be at most 1", "--l1-ratio"));
  require_positive("--bias-feature", options.bias_feature);
  require_positive("--tol", options.tolerance);
  // With no iterations, a classifier keeps its initial weights.
  if (!context.given.contains("C")) require_positive("--most-iterations", options.max_iterations);
}

Traits LinearFamily::traits(const Options& options, const Kind& kind) {
  const Task task = kind.name == "linear" ? Task::regression : Task::classification;
  InputNeeds inputs =
      with_preprocessing({.takes_sparse = true, .task = task}, options.preprocessing);
  if (task == Task::classification)
    return {.inputs = inputs,
            .can_warm_start = kind.name == "logistic",
            .learns_probabilities = kind.name == "logistic"};
  inputs = with_loss(inputs, options.loss);
  // An exponential must not run away beyond the training range.
  if (inputs.link == Link::identity) inputs.extrapolation = Extrapolation::linear;
  return {inputs};
}

std::vector<OptionValues> LinearFamily::candidates(const Options&, const Kind& kind,
                                                   const TrainingSet& set) {
  if (kind.name == "linear-svm") return {{}, {{"C", "0.03"}}};
  if (kind.name == "linear" && set.schema.has_text()) return {{}, {{"l2", "0.0001"}}};
  if (kind.name == "perceptron") return {{{"epochs", "20"}}, {{"epochs", "100"}}};
  if (kind.name == "logistic" && set.schema.has_text()) return {{}, {{"C", "10"}}};
  // With embeddings, a linear model is a generalized additive one.
  if (kind.name == "logistic")
    return {{}, {{"embedding", "8"}, {"C", "0.3"}}, {{"C", "0.03"}}, {{"C", "30"}}};
  return {{}, {{"embedding", "16"}, {"l2", "0.001"}}, {{"l2", "0.1"}}};
}

}  // namespace workings
