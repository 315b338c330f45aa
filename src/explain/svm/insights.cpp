// What a report shows of an SVM: where the training rows lie with respect to its margin.
#include "explain/families/svm.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr size_t max_margin_rows = 5000;

// For a class, the row's score in the closest of its own pairs; for a value, its scaled error.
std::vector<double> margins_of(const Study& study, const Svm& svm) {
  const Examples& examples = study.set.examples;
  const Rows rows = spaced_rows(study.set.rows.train, max_margin_rows);
  const std::vector<size_t>& classes = svm.parts().classes;
  const std::vector<ClassPair> pairs = one_vs_one_pairs(classes.size());
  std::vector<double> margins(rows.size(), HUGE_VAL);
  svm.decide(examples.features, rows, [&](size_t r, std::span<const double> decisions) {
    const double target = examples.targets[rows[r]];
    if (classes.empty()) margins[r] = target - decisions[0];
    for (size_t d = 0; d < pairs.size(); ++d) {
      if (static_cast<double>(classes[pairs[d].first]) == target)
        margins[r] = std::min(margins[r], decisions[d]);
      if (static_cast<double>(classes[pairs[d].second]) == target)
        margins[r] = std::min(margins[r], -decisions[d]);
    }
  });
  return margins;
}

Figure margin_figure(const Study& study, const Svm& svm) {
  const bool regression = svm.parts().classes.empty();
  const Series rows = histogram(margins_of(study, svm));
  const double top = chart({}, {}, {rows}).y.high;
  const auto upright = [&](double x, size_t colour, const Text& name) {
    return Series{Mark::dashes, {{x, 0}, {x, top}}, colour, name};
  };
  std::vector<Series> series{rows};
  if (!regression)
    series.insert(series.end(),
                  {upright(0, 4, tr("the boundary")), upright(1, 0, tr("the margin"))});
  if (const auto epsilon = std::get<SvmOptions>(study.options.family).epsilon)
    series.insert(series.end(), {upright(-*epsilon, 0, "±ε"), upright(*epsilon, 0, {})});
  const Text count = tr("Support vectors: {0} of the {1} training rows.",
                        study.history.support.size(), study.set.rows.train.size());
  return figure(
      tr("The margin"),
      regression
          ? tr("{0} They are the rows on or outside the tube of ±ε.", count)
          : tr("{0} They lie on the margin or left of it; left of the boundary, a row is wrong.",
               count),
      chart(regression ? tr("scaled error") : tr("score for the row's own class"), tr("rows"),
            series));
}

}  // namespace

Insights insights_into(const Svm& model, const Study& study, const Source&) {
  Insights insights{.shows_support_vectors = true};
  if (!study.history.support.empty()) insights.inside = {margin_figure(study, model)};
  return insights;
}

}  // namespace workings
