#include "explain/families/svm.h"

#include "explain/svm/sheet.h"

namespace workings {

Worksheet prediction_sheet(const Svm& model, const RowSubject& subject, Worksheet&& earlier) {
  return svm_sheet({subject.source, subject.features, subject.request.rows, model},
                   subject.predictions, subject.request.style, std::move(earlier));
}

// A step is an SMO iteration. They are counted through the one-vs-one pairs in order.
ReplayedStep replay_step(const Svm& model, const Pipeline& pipeline, const ReplayRequest& request) {
  const Retraining again(pipeline, request);
  const SvmTraining training = svm_training(again.request);
  SolverReplay replay{train_svm(training)};
  size_t before = 0;
  for (const Solution& solution : replay.fit.solutions) {
    if (request.step - before <= solution.iterations) {
      replay.step = watch_iteration(training, replay.pair, request.step - before);
      return {solver_sheet(replay_source(pipeline, request.table), again.set, replay),
              tr("One of the solver's {0:iteration|iterations}", pipeline.training->step),
              replay.fit.model->weights_hash() == model.weights_hash()};
    }
    before += solution.iterations;
    ++replay.pair;
  }
  throw too_few_steps(before);
}

}  // namespace workings
