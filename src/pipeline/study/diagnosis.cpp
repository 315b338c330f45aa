#include "pipeline/study/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/strings.h"

namespace workings {
namespace {

constexpr double vanishing_ratio = 1e-4;  // of the first layer's gradient to the last's
constexpr double huge_gradient = 1000;    // on scaled data, a healthy one stays under 100
constexpr double most_stuck = 0.6;
// Overfitting lifts the validation loss above its best by this share, and by this of its first.
constexpr double least_rise = 0.15;
constexpr double least_rise_of_start = 0.05;
constexpr size_t least_validation_rows = 10;

using Found = std::vector<Diagnosis>;

void check_gradients(const Study& study, const std::vector<Health>& stages, size_t kept,
                     Found& found) {
  const auto fades = [](const Health& layers) {
    return layers.front().gradient < vanishing_ratio * layers.back().gradient;
  };
  // One that dies on the way has another cause, and one that recovers needs no advice.
  if (fades(stages.front()) && fades(stages[kept]) &&
      study.options.network.activation != Activation::step) {
    found.push_back(
        {"vanishing_gradients",
         tr("Gradients vanish: the first layer's is under a ten-thousandth of the last's, so "
            "it barely learns. --residual or --batch-norm carries them through.")});
  }
  for (size_t s = 0; s < stages.size(); ++s) {
    const double largest = std::ranges::max(stages[s], {}, &LayerHealth::gradient).gradient;
    if (largest < huge_gradient) continue;
    const std::string size = fmt::format("{:.2g}", largest);
    found.push_back({"exploding_gradients",
                     s == 0
                         ? tr("Gradients explode: they start at a length of {0}. --scale robust or "
                              "--batch-norm keeps them small.",
                              size)
                         : tr("Gradients explode: by epoch {0} they reach a length of {1}. A lower "
                              "--lr, or --batch-norm, keeps them small.",
                              study.history.stages[s].count, size)});
    return;
  }
}

void check_units(const Study& study, const Health& layers, Found& found) {
  const auto worst = std::ranges::max_element(layers, {}, &LayerHealth::stuck);
  if (worst->stuck.value_or(0) < most_stuck) return;
  const size_t layer = worst - layers.begin();
  const Activation activation =
      dynamic_cast<const Network&>(*study.pipeline.model).layers()[layer].activation();
  const std::string share = percent(*worst->stuck, 0);
  if (saturates(activation)) {
    found.push_back(
        {"saturated_units",
         tr("Units saturate: {0} of layer {1} sit on the flat ends of their activation. "
            "--batch-norm, --scale robust or a lower --lr keeps them off.",
            share, layer + 1)});
  } else if (activation != Activation::step) {
    found.push_back(
        {"dead_units",
         tr("Units die: {0} of layer {1} give 0 for every row, and can no longer learn. "
            "Lower --lr, or use --activation leaky_relu.",
            share, layer + 1)});
  }
}

void check_overfitting(const Study& study, const LearningCurve& curve, size_t kept, Found& found) {
  const Rows& watched = study.history.rows.held_out;
  if ((watched.empty() ? study.rows() : watched).size() < least_validation_rows) return;
  const auto points = std::span(curve.points).first(kept + 1);
  const auto& best = *std::ranges::min_element(points, {}, &LearningCurve::Point::validation);
  if (best.count == 0) return;  // it never fitted at all
  const double rise = points.back().validation - best.validation;
  if (!(rise > least_rise * best.validation && rise > least_rise_of_start * points[0].validation &&
        points.back().training < best.training)) {
    return;
  }
  found.push_back(
      {"overfitting",
       study.pipeline.kind == ModelKind::boost
           ? tr("It overfits: after round {0} the training loss falls, but the validation "
                "loss rises. --early-stopping or fewer --leaves helps.",
                best.count)
           : tr("It overfits: after epoch {0} the training loss falls, but the validation "
                "loss rises. --early-stopping or --l2 helps.",
                best.count)});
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
                                const std::vector<Health>& health, const Metrics& score) {
  Found found;
  const auto& stages = study.history.stages;
  const size_t kept =
      std::ranges::find(stages, study.history.kept, &History::Stage::count) - stages.begin();
  if (!health.empty()) {
    check_gradients(study, health, kept, found);
    check_units(study, health[kept], found);
  }
  if (!stages.empty() && (!health.empty() || study.pipeline.kind == ModelKind::boost))
    check_overfitting(study, curve, kept, found);
  if (!beats_baseline(score)) {
    found.push_back(
        {"no_better_than_baseline", tr("It is not clearly better than the baseline. More rows, "
                                       "other columns or another kind of model may help.")});
  }
  return found;
}

}  // namespace workings
