#include "pipeline/study/progress.h"

#include <cmath>

namespace workings {
namespace {

constexpr size_t max_curve_rows = 2000;

double loss_of(LearningCurve::Measure loss, const Metrics& metrics) {
  if (loss == LearningCurve::Measure::rmse)
    return std::get<RegressionMetrics>(metrics.figures).rmse;
  const auto& classes = std::get<ClassMetrics>(metrics.figures);
  return loss == LearningCurve::Measure::log_loss ? classes.log_loss.value() : 1 - classes.accuracy;
}

}  // namespace

LearningCurve learning_curve(const Study& study) {
  using Measure = LearningCurve::Measure;
  const TrainingSet& set = study.set;
  // A single tree's probabilities are 0 or 1, and their log loss would dwarf the rest of a forest's
  // curve.
  const bool has_probabilities =
      study.pipeline.model.gives_probabilities() && study.history.unit != History::Unit::trees;
  LearningCurve curve{set.examples.task == Task::regression ? Measure::rmse
                      : has_probabilities                   ? Measure::log_loss
                                                            : Measure::error_rate};
  const Split& rows = study.history.rows;
  for (const auto& stage : study.history.stages) {
    const auto loss_on = [&](EncodedRows encoded, const std::vector<double>& truth,
                             const Rows& all) -> double {
      const Rows some = spaced_rows(all, max_curve_rows);
      Predictions answers = stage.model.predict(encoded.features, some);
      unscale(set.schema.target, answers.values);
      if (!std::ranges::all_of(answers.values, [](double value) { return std::isfinite(value); }))
        return NAN;
      finish_values(set.schema.target, encoded.offsets, some, answers.values);
      return loss_of(curve.measure, measure(set.schema.target, truth, some, answers));
    };
    curve.points.push_back({stage.count, loss_on(set.examples, set.truth, rows.train), NAN});
    if (!rows.held_out.empty()) {
      curve.points.back().validation = loss_on(set.examples, set.truth, rows.held_out);
    } else if (study.scored_on == ScoredOn::holdout || study.scored_on == ScoredOn::test) {
      curve.points.back().validation = loss_on(study.encoded(), study.truth(), study.rows());
    }
  }
  return curve;
}

}  // namespace workings
