#include "pipeline/study/diagnosis.h"

#include <algorithm>
#include <cmath>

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

// By two standard errors. A model with class weights gives up accuracy for the sake of a rare
// class, so it may instead beat guessing in balanced accuracy, which is 1 / classes.
bool is_above_chance(const ClassMetrics& metrics, size_t scored) {
  const double usual = metrics.baseline_accuracy.value_or(0);
  if (metrics.accuracy >= usual + 2 * std::sqrt(usual * (1 - usual) / static_cast<double>(scored)))
    return true;
  std::map<size_t, double> class_rows;
  for (const auto& [cell, rows] : metrics.confusion)
    class_rows[cell.first] += static_cast<double>(rows);
  const double chance = 1 / static_cast<double>(class_rows.size());
  double variance = 0;
  for (const auto& [label, rows] : class_rows) variance += chance * (1 - chance) / rows;
  return metrics.balanced_accuracy > chance + 2 * chance * std::sqrt(variance);
}

bool beats_baseline(const Metrics& metrics) {
  if (const auto* values = std::get_if<RegressionMetrics>(&metrics.figures))
    return values->rmse < 0.99 * values->baseline_rmse.value_or(HUGE_VAL);
  const auto* classes = std::get_if<ClassMetrics>(&metrics.figures);
  return classes == nullptr || is_above_chance(*classes, metrics.rows);
}

}  // namespace

std::vector<Diagnosis> diagnose(const Study& study, const LearningCurve& curve,
                                const Metrics& score) {
  std::vector<Diagnosis> found;
  if (!curve.points.empty() && !study.history.overfitting_remedy.empty())
    check_overfitting(study, curve, found);
  if (!beats_baseline(score)) {
    found.push_back(
        {"no_better_than_baseline", tr("It is not clearly better than the baseline. More rows, "
                                       "other columns or another kind of model may help.")});
  }
  return found;
}

}  // namespace workings
