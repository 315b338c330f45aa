#include <cmath>

#include "explain/report/chapters.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr size_t most_layer_lines = 6;

Text stages_name(ModelKind kind) {
  if (kind == ModelKind::forest) return tr("trees");
  return kind == ModelKind::boost ? tr("rounds") : tr("epochs");
}

// With a line where the saved model stands.
Plot over_time(const Study& study, const Text& up, std::vector<Series> series) {
  Plot plot = chart({}, up, std::move(series));
  plot.x_axis = linear_axis(stages_name(study.pipeline.kind), plot.x, true);
  const auto kept = static_cast<double>(study.history.kept);
  if (study.history.kept < study.history.stages.back().count) {
    plot.series.push_back({Mark::dashes,
                           {{kept, plot.y.low}, {kept, plot.y.high}},
                           0,
                           tr("kept: {0}", stage_name(study.pipeline.kind, study.history.kept))});
  }
  return plot;
}

Figure curve_figure(const Study& study, const LearningCurve& curve) {
  const bool stopped_by_them = !study.history.rows.held_out.empty();
  std::vector<Series> lines{
      {Mark::line, {}, 1, tr("training rows")},
      {Mark::dashes, {}, 2, stopped_by_them ? tr("validation rows") : tr("scored rows")}};
  for (const auto& [count, training, validation] : curve.points) {
    add_point(lines[0], static_cast<double>(count), training);
    add_point(lines[1], static_cast<double>(count), validation);
  }
  if (lines[1].points.empty()) lines.pop_back();
  const std::array names{tr("log loss"), tr("error rate"), Text("RMSE")};
  Plot plot = over_time(study, names[static_cast<size_t>(curve.measure)], lines);
  if (curve.measure == LearningCurve::Measure::error_rate) plot.y_axis = in_percent(plot.y_axis);
  return figure(
      tr("Learning curves"),
      tr("Both should fall. If only the training rows' does, the model is learning them by heart."),
      plot);
}

// A line for each of a few layers, from the first to the last. NaN leaves a layer out.
std::vector<Series> layer_lines(const Study& study, const std::vector<Health>& health,
                                FunctionRef<double(const LayerHealth&)> value) {
  std::vector<Series> all;
  for (size_t layer = 0; layer < health[0].size(); ++layer) {
    Series line{.name = tr("layer {0}", layer + 1)};
    for (size_t s = 0; s < health.size(); ++s)
      add_point(line, static_cast<double>(study.history.stages[s].count), value(health[s][layer]));
    if (!line.points.empty()) all.push_back(line);
  }
  std::vector<Series> some(std::min(all.size(), most_layer_lines));
  for (size_t i = 0; i < some.size(); ++i) {
    some[i] = all[i * (all.size() - 1) / std::max<size_t>(1, some.size() - 1)];
    some[i].colour = i + 1;
  }
  return some;
}

}  // namespace

Text stage_name(ModelKind kind, size_t count) {
  if (kind == ModelKind::forest) return tr("{0:tree|trees}", count);
  return kind == ModelKind::boost ? tr("round {0}", count) : tr("epoch {0}", count);
}

Figures training_figures(const Study& study, const LearningCurve& curve,
                         const std::vector<Health>& health) {
  if (curve.points.size() < 2) return {};
  Figures figures{curve_figure(study, curve)};
  if (health.empty()) return figures;

  constexpr double least_gradient = 1e-30;
  std::vector<Series> lines = layer_lines(study, health, [&](const LayerHealth& layer) {
    return std::log10(std::max(layer.gradient, least_gradient));
  });
  // Whole powers of ten at either end, so that the axis has ticks.
  const Interval powers = chart({}, {}, lines).y;
  lines.push_back({Mark::line, {{0, std::floor(powers.low)}}});
  lines.push_back({Mark::line, {{0, std::ceil(powers.high)}}});
  Plot gradients = over_time(study, {}, lines);
  gradients.y_axis = log_axis(tr("the gradient's length"), gradients.y);
  figures.push_back(
      figure(tr("Gradients, layer by layer"),
             tr("In a healthy network, the layers stay within a few powers of ten of each other."),
             gradients));

  lines = layer_lines(study, health,
                      [](const LayerHealth& layer) { return layer.stuck.value_or(NAN); });
  if (lines.empty()) return figures;
  for (const double end : {0, 1}) lines.push_back({Mark::line, {{0, end}}});
  Plot stuck = over_time(study, tr("share of the units"), lines);
  stuck.y_axis = in_percent(stuck.y_axis);
  const auto& layers = dynamic_cast<const Network&>(*study.pipeline.model).layers();
  figures.push_back(figure(
      saturates(layers[0].activation()) ? tr("Saturated units") : tr("Dead units"),
      tr("These pass almost no gradient for any row, so they no longer learn. A few do no harm."),
      stuck));
  return figures;
}

}  // namespace workings
