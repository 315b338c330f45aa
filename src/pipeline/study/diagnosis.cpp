#include "pipeline/study/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "pipeline/significance.h"

namespace workings {
namespace {

// It overfits if the validation loss has risen by both of these fractions: the first of its lowest
// value, and the second of its initial value.
constexpr double min_rise = 0.15;
constexpr double min_rise_of_start = 0.05;
constexpr size_t min_validation_rows = 10;

void check_overfitting(const Study& study, const LearningCurve& curve,
                       std::vector<Diagnosis>& found) {
  const Rows& watched = study.history.rows.held_out;
  if ((watched.empty() ? study.rows() : watched).size() < min_validation_rows) return;
  const auto points = std::span(curve.points).first(study.history.kept_stage() + 1);
  const auto& best = *std::ranges::min_element(points, {}, &LearningCurve::Point::validation);
  if (best.count == 0) return;  // it never fitted at all
  const double rise = points.back().validation - best.validation;
  if (!(rise > min_rise * best.validation && rise > min_rise_of_start * points[0].validation &&
        points.back().training < best.training)) {
    return;
  }
  found.push_back(
      {"overfitting",
       tr("It overfits: after {0} the training loss falls, but the validation loss rises. {1}",
          study.history.stage_name(best.count), study.history.overfitting_remedy)});
}

// By two standard errors. Accuracy says little about a rare class, so a model may instead beat
// guessing in its AUC, which is ½, or in its balanced accuracy, which is 1 / classes.
bool is_above_chance(const ClassMetrics& metrics, size_t scored) {
  const double usual = metrics.baseline_accuracy.value_or(0);
  if (metrics.accuracy >= usual + 2 * std::sqrt(usual * (1 - usual) / static_cast<double>(scored)))
    return true;
  std::map<size_t, double> class_rows;
  for (const auto& [cell, rows] : metrics.confusion)
    class_rows[cell.first] += static_cast<double>(rows);
  if (metrics.auc) {
    const auto rows = static_cast<double>(scored);
    const double variance =
        (rows + 1) / (12 * class_rows[0] * class_rows[1]);  // Mann and Whitney's
    if (*metrics.auc > 0.5 + 2 * std::sqrt(variance)) return true;
  }
  const double chance = 1 / static_cast<double>(class_rows.size());
  double variance = 0;
  for (const auto& [label, rows] : class_rows) variance += chance * (1 - chance) / rows;
  return metrics.balanced_accuracy > chance + 2 * chance * std::sqrt(variance);
}

bool is_better_than_baseline(const Metrics& metrics) {
  if (metrics.beats_baseline) return *metrics.beats_baseline;
  if (const auto* values = std::get_if<RegressionMetrics>(&metrics.figures))
    return values->pinball_loss || values->rmse < 0.99 * values->baseline_rmse.value_or(HUGE_VAL);
  const auto* classes = std::get_if<ClassMetrics>(&metrics.figures);
  return classes == nullptr || is_above_chance(*classes, metrics.rows);
}

}  // namespace

bool beats_baseline(const Study& study) {
  const Target& target = study.pipeline.schema.target;
  const Rows& rows = study.rows();
  const Rows no_groups;
  const Jackknife jackknife(
      rows, study.test ? RowLabels{study.truth(), target.task, no_groups} : study.set.labels());
  const auto losses = [&](const Predictions& predictions) {
    return jackknife.pseudo_values(study.metric(), {scoring_for(study.metric(), target),
                                                    targets_of(study.truth(), rows), predictions});
  };
  return is_significantly_lower(
      losses(study.predictions),
      losses(baseline_predictions(target, study.set.truth, study.set.rows.train, rows.size())));
}

std::vector<Diagnosis> diagnose(const Study& study, const LearningCurve& curve,
                                const Metrics& score) {
  std::vector<Diagnosis> found;
  if (!curve.points.empty() && !study.history.overfitting_remedy.empty())
    check_overfitting(study, curve, found);
  if (!is_better_than_baseline(score)) {
    found.push_back(
        {"no_better_than_baseline", tr("It is not clearly better than the baseline. More rows, "
                                       "other columns or another kind of model may help.")});
  }
  return found;
}

}  // namespace workings
