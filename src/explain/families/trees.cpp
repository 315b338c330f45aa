#include "explain/families/trees.h"

#include "explain/trees/sheet.h"

namespace workings {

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
  if (model.parts().is_boosted()) refuse_to_replay();
  const Retraining again(pipeline, request);
  const ForestTraining training = forest_training(again.request);
  if (training.options.random_thresholds) refuse_to_replay();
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
