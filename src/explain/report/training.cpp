#include "explain/report/chapters.h"
#include "sheet/chart.h"

namespace workings {

Plot over_time(const Study& study, const Text& up, std::vector<Series> series) {
  const std::array units{tr("epochs"), tr("rounds"), tr("trees")};
  Plot plot = chart({}, up, std::move(series));
  plot.x_axis = linear_axis(units[static_cast<size_t>(study.history.unit)], plot.x, true);
  const auto kept = static_cast<double>(study.history.kept);
  if (study.history.kept < study.history.stages.back().count) {
    plot.series.push_back({Mark::dashes,
                           {{kept, plot.y.low}, {kept, plot.y.high}},
                           0,
                           tr("kept: {0}", study.history.stage_name(study.history.kept))});
  }
  return plot;
}

Figure curve_figure(const Study& study, const LearningCurve& curve) {
  const bool stopped_by_them = !study.history.rows.held_out.empty();
  std::vector<Series> lines{
      {Mark::line, {}, 1, tr("training rows")},
      {Mark::dashes, {}, 2, stopped_by_them ? tr("validation rows") : tr("held-out rows")}};
  for (const auto& [count, training, validation] : curve.points) {
    add_point(lines[0], static_cast<double>(count), training);
    add_point(lines[1], static_cast<double>(count), validation);
  }
  if (lines[1].points.empty()) lines.pop_back();
  const Text caption =
      lines.size() > 1
          ? tr("Both should fall. If only the training rows' does, the model is overfitting.")
          : tr("The loss should fall. No rows were held out, so overfitting cannot show here.");
  const std::array names{tr("log loss"), tr("error rate"), Text("RMSE")};
  Plot plot = over_time(study, names[static_cast<size_t>(curve.measure)], lines);
  if (curve.measure == LearningCurve::Measure::error_rate) plot.y_axis = in_percent(plot.y_axis);
  return figure(tr("Learning curves"), caption, plot);
}

}  // namespace workings
