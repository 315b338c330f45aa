#include <algorithm>

#include "explain/svm/drawing.h"

namespace workings {
namespace {

constexpr size_t pixels = 96;
constexpr uint8_t shade = 70;

Interval range_of(const Matrix& vectors, size_t feature) {
  Interval range{vectors(0, feature), vectors(0, feature)};
  for (size_t v = 0; v < vectors.rows(); ++v) range.include(vectors(v, feature));
  const double margin = range.high > range.low ? (range.high - range.low) / 2 : 1;
  return {range.low - margin, range.high + margin};
}

Plot regions(SvmParts parts, double gamma, const float* through) {
  const Matrix vectors = features_of(parts.vectors, all_rows(parts.size()));
  Plot plot{tr("{0} = {1}", "γ", gamma),  range_of(vectors, 0), range_of(vectors, 1), 6, 6, false,
            {{Mark::dots}, {Mark::rings}}};
  for (size_t v = 0; v < parts.size(); ++v) {
    plot.series[parts.classes[parts.vector_classes[v]] == 1 ? 0 : 1].points.emplace_back(
        vectors(v, 0), vectors(v, 1));
  }
  Matrix points(pixels * pixels, vectors.cols());
  const auto along = [](double from, double to, size_t pixel) {
    return static_cast<float>(from + (to - from) * (static_cast<double>(pixel) + 0.5) / pixels);
  };
  for (size_t p = 0; p < points.rows(); ++p) {
    std::copy_n(through, points.cols(), points.view().row(p));
    points(p, 0) = along(plot.x.low, plot.x.high, p % pixels);
    points(p, 1) = along(plot.y.high, plot.y.low, p / pixels);
  }
  parts.kernel.gamma = gamma;
  const std::vector<double> classes =
      Svm(std::move(parts)).predict(points, all_rows(points.rows())).values;
  plot.picture.resize(pixels);
  for (size_t p = 0; p < classes.size(); ++p)
    plot.picture[p / pixels].push_back(classes[p] == 1 ? shade : 0);
  return plot;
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
  Band band;
  for (const double gamma : gammas)
    band.push_back({regions(parts, gamma, through.data()), Spacing::apart});
  sheet.sections.push_back({tr("The boundary"), {band}});
  sheet.steps.push_back(
      {tr("The boundary"),
       tr("The same model with other values of γ, in a plane through the last column of x. The "
          "support vectors are projected onto it, and the grey region is the class of ●. A large γ "
          "makes islands; a smaller one smooths the decision boundary."),
       {},
       sheet.sections.size() - 1});
}

}  // namespace workings
