#include <fmt/core.h>

#include "base/strings.h"
#include "explain/report/chapters.h"
#include "pipeline/study/classes.h"
#include "sheet/chart.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

constexpr size_t max_classes = 30;
constexpr size_t max_roc_lines = 6;
constexpr size_t max_roc_points = 200;
constexpr size_t max_dots = 1000;

const Series diagonal{Mark::dashes, {{0, 0}, {1, 1}}};

Figure confusion_figure(const Study& study, const std::vector<ClassScore>& classes) {
  const std::vector<std::string>& names = study.pipeline.schema.target.classes;
  const auto& counts = std::get<ClassMetrics>(study.metrics.figures).confusion;
  Listing listing{{{tr("true ↓  predicted →")}}};
  for (const ClassScore& truth : classes) {
    listing.rows[0].emplace_back(names[truth.index]);
    listing.rows.push_back({names[truth.index]});
    listing.shades.emplace_back();
    for (const ClassScore& answer : classes) {
      const auto found = counts.find({truth.index, answer.index});
      const size_t count = found == counts.end() ? 0 : found->second;
      const double fraction =
          count == 0 ? 0 : static_cast<double>(count) / static_cast<double>(truth.rows);
      listing.rows.back().emplace_back(count == 0 ? "·" : std::to_string(count));
      // The root lets a rare mistake show.
      listing.shades.back().push_back(answer.index == truth.index ? fraction
                                                                  : -std::sqrt(fraction));
    }
  }
  return {tr("Confusion matrix"), tr("Right answers lie on the diagonal."), listing};
}

Figure per_class_figure(const Study& study, const std::vector<ClassScore>& classes) {
  const auto spell_share = [](double fraction) {
    return std::isnan(fraction) ? "·" : percent(fraction);
  };
  const bool ranks =
      std::ranges::any_of(classes, [](const ClassScore& own) { return !own.roc.empty(); });
  Listing listing{{{tr("class"), tr("rows"), tr("recall"), tr("precision"), "F1"}}};
  if (ranks) listing.rows[0].emplace_back("AUC");
  for (const ClassScore& own : classes) {
    listing.rows.push_back({study.pipeline.schema.target.classes[own.index], own.rows,
                            spell_share(own.recall), spell_share(own.precision),
                            spell_share(own.f1)});
    if (ranks)
      listing.rows.back().emplace_back(own.roc.empty() ? "·" : fmt::format("{:.3f}", own.auc));
  }
  Text caption =
      tr("Recall is the fraction of a class's rows that were found. Precision is the fraction of "
         "such answers that were right.");
  if (classes.size() < study.pipeline.schema.target.classes.size())
    caption = tr("{0} Only the {1} commonest classes are shown.", caption, classes.size());
  if (study.pipeline.model.score_traits().can_be_calibrated &&
      study.predictions.probabilities.cols() == 0)
    caption =
        tr("{0} With --probability, the report can also check the model's confidence.", caption);
  return {tr("Class by class"), caption, listing};
}

Plot unit_square(const Text& across, const Text& up, std::vector<Series> series) {
  series.insert(series.begin(), diagonal);
  Plot plot = chart(across, up, std::move(series));
  plot.x_axis = in_percent(plot.x_axis);
  plot.y_axis = in_percent(plot.y_axis);
  return plot;
}

void add_roc(const Study& study, std::vector<ClassScore> classes, Figures& figures) {
  if (classes.size() == 2) classes = {classes[study.pipeline.schema.target.positive]};
  std::erase_if(classes, [](const ClassScore& own) { return own.roc.empty(); });
  if (classes.empty()) return;
  Text caption =
      tr("One class against the rest, at every threshold. Guessing follows the diagonal.");
  if (classes.size() > max_roc_lines) {
    std::ranges::stable_sort(classes, {}, &ClassScore::auc);
    classes.resize(max_roc_lines);
    caption = tr("{0} These are the {1} hardest classes.", caption, max_roc_lines);
  }
  std::vector<Series> lines;
  for (const ClassScore& own : classes) {
    Series line{
        Mark::line,
        {},
        lines.size() + 1,
        fmt::format("{} ({:.3f})", study.pipeline.schema.target.classes[own.index], own.auc)};
    // A point is kept once the curve has moved far enough to see.
    double drawn = -1;
    for (const auto& [false_alarms, found] : own.roc) {
      if (false_alarms + found < std::min(2.0, drawn + 2.0 / max_roc_points)) continue;
      add_point(line, false_alarms, found);
      drawn = false_alarms + found;
    }
    lines.push_back(line);
  }
  figures.push_back(
      figure(tr("ROC curves"), caption,
             unit_square(tr("false positive rate"), tr("true positive rate"), lines)));
}

Figure calibration_figure(const Study& study) {
  const std::vector<std::string>& names = study.pipeline.schema.target.classes;
  std::vector<Series> series{{Mark::line, {}, 1}, {Mark::dots, {}, 1}};
  for (const auto& [claimed, real] : calibration(study)) {
    for (Series& own : series) add_point(own, claimed, real);
  }
  return figure(
      tr("Calibration"),
      tr("On the diagonal, the probabilities mean what they say. Each dot is a group of "
         "at least ten rows."),
      names.size() == 2
          ? unit_square(
                tr("probability of {0}", quote(names[study.pipeline.schema.target.positive])),
                tr("fraction that were"), series)
          : unit_square(tr("the answer's probability"), tr("fraction that were right"), series));
}

}  // namespace

std::string format_target_value(const Study& study, double value) {
  const double spread =
      std::get<RegressionMetrics>(study.metrics.figures).baseline_rmse.value_or(0);
  return std::abs(value) < 30 * spread ? short_number(value) : long_number(value);
}

Figures class_figures(const Study& study) {
  const std::vector<ClassScore> classes = class_scores(study, max_classes);
  Figures figures{confusion_figure(study, classes), per_class_figure(study, classes)};
  add_roc(study, classes, figures);
  if (study.predictions.probabilities.cols() > 0 && study.rows().size() >= 10)
    figures.push_back(calibration_figure(study));
  return figures;
}

Figures residual_figures(const Study& study) {
  Series answers{.mark = Mark::specks, .colour = 1};
  Series errors = answers;
  std::vector<double> residuals;
  const size_t count = study.rows().size();
  for (size_t r = 0; r < count; ++r) {
    const double truth = study.truth()[study.rows()[r]];
    const double answer = study.predictions.values[r];
    residuals.push_back(truth - answer);
    if (r % divide_up(count, max_dots) != 0) continue;
    add_point(answers, answer, truth);
    add_point(errors, answer, truth - answer);
  }
  const auto [low, high] = std::ranges::minmax(study.predictions.values);
  return {
      figure(tr("True against predicted"), tr("A perfect model would put every row on the line."),
             chart(tr("predicted"), tr("true"),
                   {answers, {Mark::dashes, {{low, low}, {high, high}}}})),
      figure(tr("Residuals"),
             tr("A bend means a pattern that the model missed. A funnel means that some answers "
                "are surer than others."),
             chart(tr("predicted"), tr("true − predicted"),
                   {errors, {Mark::dashes, {{low, 0}, {high, 0}}}})),
      figure(tr("The spread of the errors"),
             study.pipeline.schema.target.quantile
                 ? tr("The fraction of the rows to the left of 0 should be the quantile.")
                 : tr("It should be narrow, and centred on 0."),
             chart(tr("true − predicted"), tr("rows"), {histogram(residuals)}))};
}

}  // namespace workings
