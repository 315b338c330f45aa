#include <algorithm>

#include "explain/svm/drawing.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr size_t pixels = 72;
constexpr uint8_t shade = 70;

Interval range_of(const Matrix& vectors, size_t feature) {
  Interval range{vectors(0, feature), vectors(0, feature)};
  for (size_t v = 0; v < vectors.rows(); ++v) range.include(vectors(v, feature));
  const double margin = range.high > range.low ? (range.high - range.low) / 2 : 1;
  return {range.low - margin, range.high + margin};
}

Plot vectors_plot(const SvmDrawing& drawing) {
  const SvmParts& parts = drawing.parts();
  const Matrix vectors = features_of(parts.vectors, all_rows(parts.size()));
  Plot plot{.x = range_of(vectors, 0),
            .y = range_of(vectors, 1),
            .width = 16,
            .height = 12,
            .axes_through_origin = false};
  for (const size_t c : {0, 1})
    plot.series.push_back(
        {c == 0 ? Mark::rings : Mark::discs, {}, c + 1, drawing.target().classes[c]});
  for (size_t v = 0; v < parts.size(); ++v)
    add_point(plot.series[parts.classes[parts.vector_classes[v]]], vectors(v, 0), vectors(v, 1));
  plot.x_axis = linear_axis(feature_name(drawing.subject.source, 0), plot.x);
  plot.y_axis = linear_axis(feature_name(drawing.subject.source, 1), plot.y);
  return plot;
}

PlotFrame regions(const Plot& plot, SvmParts parts, double gamma,
                  const std::vector<float>& through) {
  Matrix points(pixels * pixels, through.size());
  const auto along = [](double from, double to, size_t pixel) {
    return static_cast<float>(from + (to - from) * (static_cast<double>(pixel) + 0.5) / pixels);
  };
  for (size_t p = 0; p < points.rows(); ++p) {
    std::ranges::copy(through, points.view().row(p));
    points(p, 0) = along(plot.x.low, plot.x.high, p % pixels);
    points(p, 1) = along(plot.y.high, plot.y.low, p / pixels);
  }
  parts.kernel.gamma = gamma;
  const Predictions answers = Svm(std::move(parts)).predict(points, all_rows(points.rows()));
  PlotFrame frame{.picture = Pixels(pixels), .picture_colours = Pixels(pixels)};
  std::vector<double> scores;
  for (size_t p = 0; p < points.rows(); ++p) {
    // The colours fade towards the boundary, where the pixels' edges would show.
    const double sureness = std::tanh(std::abs(scores.emplace_back(answers.scores(p, 0))));
    frame.picture[p / pixels].push_back(static_cast<uint8_t>(shade * sureness));
    frame.picture_colours[p / pixels].push_back(answers.values[p] == 1 ? 2 : 1);
  }
  frame.series = contour_lines(plot, scores, pixels, 0, {Mark::line});
  return frame;
}

}  // namespace

void draw_boundaries(SvmDrawing& drawing, const std::vector<double>& gammas) {
  const SvmParts& parts = drawing.parts();
  if (parts.vector_classes.empty() || parts.classes.size() != 2 ||
      drawing.subject.model.inputs() < 2) {
    throw Error(tr("a boundary can be drawn only for two classes and at least two features"));
  }
  Worksheet& sheet = drawing.sheet;
  const std::vector<float> through =
      dense_row(drawing.subject.features, drawing.subject.rows.back());
  Plot plot = vectors_plot(drawing);
  Slider slider;
  for (const double gamma : gammas) {
    if (gamma == parts.kernel.gamma) slider.first_shown = slider.stops.size();
    slider.stops.push_back(tr("{0} = {1}", "γ", gamma));
    plot.frames.push_back(regions(plot, parts, gamma, through));
  }
  sheet.sections.push_back(
      {tr("The boundary"), {{{plot}, {legend_of(plot.series), Spacing::apart}}}, slider});
  sheet.steps.push_back(
      {tr("The boundary"),
       tr("The same model with other values of γ, in the plane of the first two features through "
          "the last sample. The training vectors are projected onto it. A large γ makes islands "
          "around them; a smaller one smooths the decision boundary."),
       {},
       {eq("svm_score")},
       sheet.sections.size() - 1});
}

}  // namespace workings
