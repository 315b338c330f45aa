#include "explain/families/trees.h"

#include <set>

#include "explain/trees/sheet.h"

namespace workings {
namespace {

// In order of size, since a saved tree numbers its nodes anew.
std::multiset<double> leaf_values(const Tree& tree) {
  std::multiset<double> values;
  for (uint32_t node = 0; node < tree.size(); ++node) {
    for (const LeafValue& own : tree.values(node)) values.insert(own.value);
  }
  return values;
}

// A step is a tree. With more than two classes, a round has one for each.
ReplayedStep replay_boosting(const TreeEnsemble& model, const Pipeline& pipeline,
                             const ReplayRequest& request) {
  constexpr size_t max_trees_shown = 3;
  const size_t trees = model.parts().trees.size();
  if (request.step > trees) throw too_few_steps(trees);
  const Retraining again(pipeline, request);
  Notes repeated;
  const Fit fit = fit_model(again.request, repeated);
  const BoostingTraining training =
      boosting_training(std::get<TreeEnsembleOptions>(fit.options), again.request);
  if (training.loss.is_piecewise_linear() || !training.settings.monotonic.empty()) {
    throw UsageError(
        tr("a step of boosting is shown as a Newton step, which does not apply to the "
           "absolute or quantile loss, or under a monotonic constraint"));
  }
  const size_t first = request.step - 1;
  const size_t end = std::min(trees, first + (request.and_the_rest ? max_trees_shown : 1));
  const BoostingReplay replay{watch_trees(training, {first, end}), first, training.settings.rate,
                              training.settings.l2, training.loss};
  return {boosting_sheet(replay_source(pipeline, request.table), again.set.examples, replay),
          tr("One of {0:tree|trees}, in round {1}", trees, first / model.parts().scores() + 1),
          fit.model.weights_hash() == model.weights_hash() &&
              leaf_values(replay.trees[0].tree) == leaf_values(model.parts().trees[first])};
}

}  // namespace

Worksheet prediction_sheet(const TreeEnsemble& model, const RowSubject& subject,
                           Worksheet&& earlier) {
  const Rows& rows = subject.request.rows;
  if (rows.size() > 1) throw Error(tr("trees are shown for one input at a time"));
  return trees_sheet(subject.source, record_decision_paths(model, subject.features, rows[0]),
                     subject.predictions, std::move(earlier));
}

// A step is a split. They are counted depth first, through the trees in order.
ReplayedStep replay_step(const TreeEnsemble& model, const Pipeline& pipeline,
                         const ReplayRequest& request) {
  if (model.parts().is_boosted()) return replay_boosting(model, pipeline, request);
  const Retraining again(pipeline, request);
  const ForestTraining training = forest_training(again.request);
  const TreeOptions& options = training.options;
  if (options.random_thresholds || options.prunes() || options.criterion > Criterion::squared_error)
    refuse_to_replay();
  SplitReplay replay{fit_forest(training).model, training.options.criterion.value()};
  size_t before = 0;
  for (const Tree& tree : replay.model.parts().trees) {
    if (request.step - before < tree.leaves()) {
      replay.split = watch_split(training, replay.tree, request.step - before - 1);
      return {split_sheet(replay_source(pipeline, request.table), again.set.examples, replay),
              tr("One of {0:split|splits}, in tree {1}", pipeline.training->step, replay.tree + 1),
              replay.model.weights_hash() == model.weights_hash()};
    }
    before += tree.leaves() - 1;
    ++replay.tree;
  }
  throw too_few_steps(before);
}

}  // namespace workings
