#include <fmt/core.h>

#include <set>

#include "base/strings.h"
#include "explain/report/chapters.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr size_t max_curve_points = 200;

// The rows of the positive class, and the others, that a threshold picks.
struct Picked {
  double found = 0;
  double false_alarms = 0;

  double rows() const { return found + false_alarms; }
  double precision() const { return found / rows(); }
};

bool is_positive(const Study& study, size_t position) {
  return study.truth()[study.rows()[position]] ==
         static_cast<double>(study.pipeline.schema.target.positive);
}

// At ever lower thresholds, far enough apart to see. The last picks every row.
std::vector<Picked> sweep(const Study& study) {
  const std::vector<double> strengths =
      strengths_of(study.predictions, study.pipeline.schema.target.positive);
  Rows order = all_rows(strengths.size());
  std::ranges::sort(order, std::greater{}, [&](Row r) { return strengths[r]; });
  std::vector<Picked> all;
  Picked picked;
  for (size_t at = 0; at < order.size(); ++at) {
    ++(is_positive(study, order[at]) ? picked.found : picked.false_alarms);
    if (at + 1 == order.size() || strengths[order[at + 1]] != strengths[order[at]])
      all.push_back(picked);
  }
  const auto distance = [&](Picked own) {
    return own.found / picked.found + own.rows() / picked.rows();
  };
  std::vector<Picked> kept{all.front()};
  for (const Picked& own : all) {
    if (&own == &all.back() || distance(own) >= distance(kept.back()) + 2.0 / max_curve_points)
      kept.push_back(own);
  }
  return kept;
}

Figure precision_recall_figure(const std::vector<Picked>& curve, const Text& positive) {
  const Picked all = curve.back();
  Series line{Mark::line, {}, 1};
  for (const Picked& own : curve) {
    if (own.found > 0) add_point(line, own.found / all.found, own.precision());
  }
  Plot plot = chart(tr("recall"), tr("precision"),
                    {{Mark::dashes, {{0, all.precision()}, {1, all.precision()}}}, line});
  plot.x_axis = in_percent(plot.x_axis);
  plot.y_axis = in_percent(plot.y_axis);
  return figure(tr("Precision and recall"),
                tr("A lower threshold finds more of the rows of {0} (recall), but fewer of its "
                   "answers are right (precision). Guessing follows the dashed line.",
                   positive),
                plot);
}

Figure lift_figure(const std::vector<Picked>& curve, const Text& positive) {
  const Picked all = curve.back();
  Series line{Mark::line, {}, 1};
  for (const Picked& own : curve) {
    // The first few rows' precision is mostly chance.
    if (own.rows() >= std::min(10.0, all.rows() / 10))
      add_point(line, own.rows() / all.rows(), own.precision() / all.precision());
  }
  Plot plot = chart(tr("rows taken, likeliest first"), tr("lift"),
                    {{Mark::dashes, {{0, 1}, {1, 1}}}, line});
  plot.x_axis = in_percent(plot.x_axis);
  return figure(
      tr("Lift"),
      tr("How many times commoner {0} is among the likeliest rows than among all.", positive),
      plot);
}

Plot threshold_frame(const Study& study, double threshold, Picked all) {
  Picked picked;
  for (size_t r = 0; r < study.rows().size(); ++r) {
    if (study.predictions.probabilities(r, study.pipeline.schema.target.positive) >=
        static_cast<float>(threshold))
      ++(is_positive(study, r) ? picked.found : picked.false_alarms);
  }
  const auto count = [](double rows) { return static_cast<size_t>(rows); };
  Plot plot = bar_chart({}, {{tr("recall"), picked.found / all.found},
                             {tr("precision"), picked.rows() > 0 ? picked.precision() : 0},
                             {"F1", 2 * picked.found / (all.found + picked.rows())},
                             {tr("rows taken"), picked.rows() / all.rows()}});
  plot.x = {0, 1};
  plot.x_axis = in_percent(
      linear_axis(tr("{0} found, {1} missed, {2:false alarm|false alarms}", count(picked.found),
                     count(all.found - picked.found), count(picked.false_alarms)),
                  plot.x));
  plot.title = tr("threshold {0}", fmt::format("{:.3g}", threshold));
  return plot;
}

Figure slider_figure(const Study& study, Picked all, const Text& positive) {
  const Decision& decision = study.pipeline.decision;
  const double own = decision.threshold.value_or(
      decision.priors.empty() ? 0.5 : decision.priors[study.pipeline.schema.target.positive]);
  std::set<double> thresholds{own,  0.001, 0.002, 0.005, 0.01, 0.02, 0.03,
                              0.04, 0.06,  0.08,  0.12,  0.98, 0.99};
  for (int step = 1; step < 20; ++step) thresholds.insert(step / 20.0);
  Animation animation;
  for (const double threshold : thresholds) {
    if (threshold == own) animation.first_shown = animation.frames.size();
    animation.frames.push_back(threshold_frame(study, threshold, all));
  }
  return {tr("Choosing a threshold"),
          tr("What happens if the model answers {0} from this probability on. The slider starts at "
             "the model's own threshold, which --threshold sets.",
             positive),
          animation};
}

}  // namespace

Figures threshold_figures(const Study& study) {
  if (!study.metrics.find(Metric::auc)) return {};
  const Target& target = study.pipeline.schema.target;
  const Text positive = quote(target.classes[target.positive]);
  const std::vector<Picked> curve = sweep(study);
  Figures figures{precision_recall_figure(curve, positive), lift_figure(curve, positive)};
  if (study.predictions.probabilities.cols() > 0)
    figures.push_back(slider_figure(study, curve.back(), positive));
  return figures;
}

}  // namespace workings
