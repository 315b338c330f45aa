#include "families/trees/family.h"

namespace workings {

Text TreeFamily::title() { return tr("Trees"); }

std::vector<Kind> TreeFamily::kinds() {
  constexpr size_t wide = 10'000;
  return {{"tree", {.rank = 10, .wide_rank = 20, .max_features = wide}},
          {"forest", {.rank = 50, .wide_rank = 40, .max_features = wide}},
          {"boost", {.rank = 40, .wide_rank = 100, .max_features = wide}}};
}

void TreeFamily::bind_options(Options& options, const Kind& kind, OptionList& list) {
  if (kind.name != "tree") {
    list.add("trees", options.trees, "N",
             tr("A forest's trees (default: 100), or exactly N rounds of boosting"));
  }
  list.add("max-depth", options.max_depth, "N",
           tr("The most splits on the way to a leaf (default: no limit)"));
  list.add("min-leaf", options.min_leaf, "N",
           tr("The fewest rows in a leaf (default: 1; boost up to 20)"));
  if (kind.name == "boost") {
    list.add(
        "leaves", options.leaves, "N",
        tr("boost: the most leaves of a tree (default: 31). It also takes --lr (0.1), --l2 (1) "
           "and --early-stopping"));
    list.add("lr", options.rate);
    list.add("l2", options.l2);
    list.add("early-stopping", options.early_stopping);
    bind_loss(options.loss, list);
    list.add("increasing", options.increasing, "A,B",
             tr("boost: columns with which the prediction, or the positive class's probability, "
                "may only rise"));
    list.add("decreasing", options.decreasing, "A,B",
             tr("boost: columns with which it may only fall"));
  } else {
    list.add("criterion", options.criterion, "NAME",
             tr("gini (the default) or entropy; for regression, squared_error"));
    list.add("max-features", options.features, "N",
             tr("The features tried at a node (default: all; in a forest for classes, their √)"));
  }
  list.begin(OptionGroup::hidden);
  list.add("min-split", options.min_split);
  list.add("leaf-share", options.min_leaf_weight);
  list.add("least-decrease", options.min_impurity_decrease);
  list.add("draws", options.draws);
  list.add("no-bootstrap", options.no_bootstrap);
  list.add("weighted-bootstrap", options.weighted_bootstrap);
  list.add("validation-share", options.validation_fraction);
  list.add("patience", options.patience);
  list.add("least-gain", options.min_improvement);
  list.add("keep-last", options.keep_last);
}

void TreeFamily::complete_options(Options& options, const OptionContext&) {
  complete_loss(options.loss);
  // A leaf of such a loss is a quantile of its rows, which the constraints know nothing of.
  const LossFunction loss = options.loss.function();
  forbid_together(
      loss.is_piecewise_linear() && !(options.increasing.empty() && options.decreasing.empty()),
      options.increasing.empty() ? "--decreasing" : "--increasing",
      "--loss " + std::string(name_of(loss.kind)));
  require_between("--trees", options.trees, 1);
  require_between("--max-depth", options.max_depth, 1);
  require_between("--min-leaf", options.min_leaf, 1);
  require_between("--max-features", options.features, 1);
  require_between("--leaves", options.leaves, 2);
  require_positive("--lr", options.rate);
  require_positive("--draws", options.draws);
  require_positive("--patience", options.patience);
  require_positive("--validation-share", options.validation_fraction);
  require_below_one("--validation-share", options.validation_fraction);
}

Traits TreeFamily::traits(const Options& options, const Kind&) {
  return {.inputs = with_loss({.raw = true}, options.loss),
          .learns_probabilities = true,
          .splits_rows = options.early_stopping};
}

std::vector<OptionValues> TreeFamily::candidates(const Options&, const Kind& kind,
                                                 const TrainingSet& set) {
  if (kind.name == "tree") return {{{"min-leaf", "5"}}, {{"max-depth", "4"}}, {}};
  if (kind.name == "boost") return {{}, {{"leaves", "6"}}, {{"lr", "0.05"}}};
  const size_t features =
      divide_up(set.schema.input_count(), set.examples.task == Task::regression ? 3 : 2);
  return {{}, {{"max-features", std::to_string(features)}}, {{"min-leaf", "3"}}};
}

}  // namespace workings
