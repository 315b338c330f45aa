#include "pipeline/study/progress.h"

#include <cmath>

#include "models/network/backprop.h"

namespace workings {
namespace {

constexpr size_t most_curve_rows = 2000;
constexpr size_t most_health_rows = 256;

double loss_of(LearningCurve::Measure loss, const Metrics& metrics) {
  if (loss == LearningCurve::Measure::rmse)
    return std::get<RegressionMetrics>(metrics.figures).rmse;
  const auto& classes = std::get<ClassMetrics>(metrics.figures);
  return loss == LearningCurve::Measure::log_loss ? classes.log_loss.value() : 1 - classes.accuracy;
}

// A unit is stuck if its mean slope is at most this.
double least_slope(Activation activation) {
  if (saturates(activation)) return activation == Activation::sigmoid ? 0.05 / 4 : 0.05;
  return activation == Activation::relu ? 0 : 0.001;
}

// A convolution's unit is a filter, at all its positions.
double stuck_share(ConstView slopes, size_t units, Activation activation) {
  std::vector<double> sums(units);
  for (size_t r = 0; r < slopes.rows; ++r) {
    for (size_t c = 0; c < slopes.cols; ++c) sums[c % units] += std::abs(slopes(r, c));
  }
  const size_t values = slopes.rows * (slopes.cols / units);
  const double least = least_slope(activation) * static_cast<double>(values);
  return static_cast<double>(
             std::ranges::count_if(sums, [&](double sum) { return sum <= least; })) /
         static_cast<double>(units);
}

Health health_of(const Network& network, const Examples& examples, const Rows& rows) {
  Backprop backprop(network, examples, rows.size());
  Recorder recorder;
  backprop.run(
      rows, 0, [](const Slice&) {}, &recorder);
  Health health;
  for (const Layer& layer : network.layers()) {
    double squares = 0;
    Layer::for_blocks(layer, [&](const Dense& block, Role role) {
      if (role != Role::weights) return;
      for (const double g : block.weights(backprop.gradients().data()).storage()) squares += g * g;
    });
    health.push_back({std::sqrt(squares)});
    const std::string slopes =
        "derivative" + std::to_string(health.size()) + (layer.without_skip().norm ? "n" : "");
    if (!recorder.has(slopes) || layer.as<Mixture>() != nullptr) continue;
    const auto* convolution = layer.as<Convolution>();
    health.back().stuck = stuck_share(
        recorder[slopes], convolution != nullptr ? convolution->filters.outputs : layer.outputs(),
        layer.activation());
  }
  return health;
}

}  // namespace

LearningCurve learning_curve(const Study& study) {
  using Measure = LearningCurve::Measure;
  const TrainingSet& set = study.set;
  // A lone tree's shares are 0 or 1, and their logarithm would drown a forest's curve.
  const bool by_chances =
      study.pipeline.model->gives_probabilities() && study.pipeline.kind != ModelKind::forest;
  LearningCurve curve{set.examples.task == Task::regression ? Measure::rmse
                      : by_chances                          ? Measure::log_loss
                                                            : Measure::error_rate};
  const Split& rows = study.history.rows;
  for (const auto& stage : study.history.stages) {
    const auto loss_on = [&](const Features& features, const std::vector<double>& truth,
                             const Rows& all) -> double {
      const Rows some = spaced_rows(all, most_curve_rows);
      Predictions answers = stage.model->predict(features, some);
      for (double& value : answers.values) {
        if (!std::isfinite(value = set.schema.target.scaling.undo(value))) return NAN;
      }
      return loss_of(curve.measure, measure(set.schema.target, truth, some, answers));
    };
    curve.points.push_back(
        {stage.count, loss_on(set.examples.features, set.truth, rows.train), NAN});
    if (!rows.held_out.empty()) {
      curve.points.back().validation = loss_on(set.examples.features, set.truth, rows.held_out);
    } else if (study.scored_on != ScoredOn::training) {
      curve.points.back().validation = loss_on(study.features(), study.truth(), study.rows());
    }
  }
  return curve;
}

std::vector<Health> network_health(const Study& study) {
  if (!is_network(study.pipeline.kind)) return {};
  const Rows rows = spaced_rows(study.history.rows.train, most_health_rows);
  std::vector<Health> stages;
  for (const auto& [count, model] : study.history.stages)
    stages.push_back(health_of(dynamic_cast<const Network&>(*model), study.set.examples, rows));
  return stages;
}

}  // namespace workings
