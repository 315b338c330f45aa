#include "families/trees/family.h"
#include "models/trees/bins.h"

namespace workings {
namespace {

// The effects on such a target, like those on a price, often multiply. A log link adds them up.
bool is_positive_and_spread_out(const TrainingSet& set) {
  if (set.examples.task != Task::regression) return false;
  Moments target;
  for (const Row row : set.rows.train) target.add(set.truth[row]);
  return target.lowest() >= 0 && target.deviation() > 0.25 * target.mean();
}

}  // namespace

Text TreeFamily::title() { return tr("Trees"); }

std::vector<Kind> TreeFamily::kinds() {
  constexpr size_t wide = 10'000;
  std::vector<Kind> all{
      {"tree", {.rank = 0, .wide_rank = 20, .max_features = wide}},
      {"forest", {.rank = 40, .wide_rank = 40, .interval = 60, .max_features = wide}},
      {"boost",
       {.rank = 20,
        .wide_rank = 25,
        .interval = 35,
        .max_features = wide,
        .length_exponent = 0.4}}};
  all[2].tuned = {
      {"feature-fraction", "0.5"}, {"split-noise", "3"}, {"category-penalty", "2"}, {"l2", "3"}};
  return all;
}

void TreeFamily::bind_options(Options& options, const Kind& kind, OptionList& list) {
  if (kind.name != "tree") {
    list.add("trees", options.trees, "N",
             tr("A forest's trees (default: 100), or exactly N rounds of boosting"));
    list.add("random-thresholds", options.random_thresholds, "",
             tr("Grow extremely randomized trees: each number offers one random threshold"));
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
    list.add("subsample", options.subsample, "F",
             tr("boost: the fraction of the rows that each tree is fitted to (default: 1)"));
    list.add("feature-fraction", options.feature_fraction, "F",
             tr("boost: the fraction of the features that each split tries (default: 1)"));
    list.add("split-noise", options.split_noise, "X",
             tr("boost: how much noise is added to the gains that choose a split (default: 0)"));
    list.add("category-penalty", options.category_penalty, "X",
             tr("boost: how strongly a split on many categories is penalized (default: 1)"));
    bind_max_categories(options.preprocessing, list);
    bind_loss(options.loss, list);
    list.add("increasing", options.increasing, "A,B",
             tr("boost: columns with which the prediction, or the positive class's probability, "
                "may only rise"));
    list.add("decreasing", options.decreasing, "A,B",
             tr("boost: columns with which it may only fall"));
  } else {
    list.add("criterion", options.criterion, "NAME",
             tr("gini (the default) or entropy; for regression, squared_error (the default), "
                "absolute_error or poisson"));
    list.add("max-features", options.features, "N",
             tr("The features tried at a node (default: all; in a forest for classes, their √)"));
  }
  list.begin(OptionGroup::hidden);
  if (kind.name == "tree") list.add("random-thresholds", options.random_thresholds);
  list.add("most-leaves", options.max_leaves);
  list.add("ccp-alpha", options.ccp_alpha);
  list.add("node-statistics", options.keeps_statistics);
  list.add("min-split", options.min_split);
  list.add("leaf-share", options.min_leaf_weight);
  list.add("least-decrease", options.min_impurity_decrease);
  list.add("draws", options.draws);
  list.add("no-bootstrap", options.no_bootstrap);
  list.add("weighted-bootstrap", options.weighted_bootstrap);
  list.add("balanced-samples", options.balances_samples);
  list.add("interactions", options.interactions);
  list.add("max-bins", options.max_bins);
  list.add("validate-on", options.validate_on);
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
      option_text("loss " + name_of(loss.kind)));
  require_between("--trees", options.trees, 1);
  require_between("--max-depth", options.max_depth, 1);
  require_between("--min-leaf", options.min_leaf, 1);
  require_between("--max-features", options.features, 1);
  require_between("--leaves", options.leaves, 2);
  require_between("--most-leaves", options.max_leaves, 2);
  require_positive("--lr", options.rate);
  for (const auto& [name, fraction] : {std::pair{"--subsample", options.subsample},
                                       {"--feature-fraction", options.feature_fraction}}) {
    require_positive(name, fraction);
    require_usage(fraction.value_or(1) <= 1, tr("{0} must be at most 1", name));
  }
  check_preprocessing(options.preprocessing);
  require_between("--max-bins", options.max_bins, 2, Bins::max_bins);
  require_positive("--draws", options.draws);
  require_positive("--patience", options.patience);
  require_positive("--validation-share", options.validation_fraction);
  require_below_one("--validation-share", options.validation_fraction);
}

Traits TreeFamily::traits(const Options& options, const Kind& kind) {
  return {
      .inputs = with_preprocessing(with_loss({.raw = true}, options.loss), options.preprocessing),
      .learns_probabilities = true,
      .splits_rows = options.early_stopping,
      .length_option = kind.name == "boost" && !options.early_stopping ? "trees" : ""};
}

std::vector<OptionValues> TreeFamily::candidates(const Options&, const Kind& kind,
                                                 const TrainingSet& set) {
  if (kind.name == "tree") return {{{"min-leaf", "5"}}, {{"max-depth", "4"}}};
  if (kind.name == "forest") {
    // Larger leaves keep a large table's forest small enough to be a member of an ensemble.
    const std::string min_leaf = std::to_string(1 + set.rows.train.size() / 2500);
    const std::string features = std::to_string(divide_up(set.schema.input_count(), 3));
    return {{{"random-thresholds", "true"}, {"max-features", features}, {"min-leaf", min_leaf}},
            {{"max-features", features}, {"min-leaf", min_leaf}}};
  }
  std::vector<OptionValues> all{
      {{"lr", "0.1"}, {"l2", "0.3"}, {"feature-fraction", "1"}, {"split-noise", "0.5"}},
      {{"lr", "0.1"}, {"random-thresholds", "true"}, {"min-leaf", "3"}, {"split-noise", "0"}}};
  if (is_positive_and_spread_out(set))
    all.insert(all.begin(), OptionValues{{"lr", "0.1"}, {"loss", "poisson"}});
  for (OptionValues& own : all) own["preset"] = "tuned";
  all.emplace(all.begin());
  return all;
}

}  // namespace workings
