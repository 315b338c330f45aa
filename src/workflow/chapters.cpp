#include "workflow/chapters.h"

#include <algorithm>

#include "base/strings.h"
#include "explain/all_families.h"
#include "explain/report/chapters.h"
#include "pipeline/study/importance.h"
#include "sheet/chart.h"
#include "workflow/explain.h"

namespace workings {
namespace {

constexpr size_t max_bars = 15;
constexpr size_t max_mistakes = 6;

Figures importance_figures(const Study& study, const Source& source) {
  std::vector<std::pair<Text, double>> bars;
  for (const auto& [inputs, drop] : permutation_importance(study)) {
    const Text first = input_name(source, inputs.begin);
    if (bars.size() < max_bars)
      bars.emplace_back(
          inputs.size() == 1 ? first : tr("{0} and the next {1}", first, inputs.size() - 1), drop);
  }
  if (bars.empty()) return {};
  const Metric metric = study.metric();
  Plot plot = bar_chart(lower_is_better(metric) ? tr("{0} added", describe_metric(metric))
                                                : tr("{0} lost", describe_metric(metric)),
                        bars);
  if (metric == Metric::accuracy || metric == Metric::balanced_accuracy)
    plot.x_axis = in_percent(plot.x_axis);
  plot.width = 13;
  return {
      figure(tr("Permutation importance"),
             tr("What the score loses when one column is shuffled among the scored rows. Columns "
                "that stand in for each other can both look unimportant."),
             plot)};
}

// 0 if the answer was right. For a class, it grows as the true class's probability falls.
double badness(const Study& study, size_t position) {
  const Predictions& answers = study.predictions;
  const double truth = study.truth()[study.rows()[position]];
  if (study.pipeline.schema.target.task == Task::regression)
    return std::abs(truth - answers.values[position]);
  if (truth == answers.values[position] || truth == unknown_class) return 0;
  if (answers.probabilities.cols() > 0)
    return 2.0 - answers.probabilities(position, static_cast<size_t>(truth));
  return 1 + (answers.scores.cols() == 1 ? std::abs(answers.scores(position, 0)) : 0);
}

Figures mistake_figures(const Study& study, bool with_worksheets) {
  const Target& target = study.pipeline.schema.target;
  const Predictions& answers = study.predictions;
  const bool has_probabilities = answers.probabilities.cols() > 0;
  const auto format_answer = [&](double value) {
    return target.task == Task::regression ? format_target_value(study, value)
                                           : format_prediction(target, value);
  };
  Rows positions = all_rows(study.rows().size());
  std::erase_if(positions, [&](Row position) { return badness(study, position) == 0; });
  std::ranges::stable_sort(positions, std::greater{},
                           [&](Row position) { return badness(study, position); });
  positions.resize(std::min(positions.size(), max_mistakes));
  if (positions.empty()) return {};
  Listing listing{{{tr("row"), tr("true"), tr("predicted")}}, 3};
  if (has_probabilities) listing.rows[0].push_back(tr("its probability"));
  for (const Row position : positions) {
    const Row row = study.rows()[position];
    const double answer = answers.values[position];
    listing.rows.push_back({row + 1, format_answer(study.truth()[row]), format_answer(answer)});
    if (has_probabilities)
      listing.rows.back().emplace_back(
          percent(answers.probabilities(position, static_cast<size_t>(answer))));
    Notes repeated;
    RowRequest request{*study.table, {row}};
    request.style.member_sheets = false;
    if (with_worksheets) listing.sheets.push_back(explain_row(study.pipeline, request, repeated));
  }
  return {{tr("Rows to look at"),
           tr("A row that the model gets badly wrong is often mislabelled, or unlike any that it "
              "learnt from."),
           std::move(listing)}};
}

}  // namespace

std::vector<Diagnosis> add_chapters(const Study& study, const Metrics& score, Report& report) {
  const Schema& schema = study.pipeline.schema;
  const Source source{schema, *study.table,
                      match_columns(schema, *study.table,
                                    study.test ? std::nullopt : study.options.columns.target)};
  const auto add = [&](const char* id, const Text& title, Figures figures) {
    if (!figures.empty()) report.chapters.push_back({id, title, std::move(figures)});
  };
  if (schema.target.task == Task::clustering || study.options.traits().inputs.one_class) {
    add("boundary", tr("Where it draws the line"), boundary_figures(study, source));
    return {};
  }
  const LearningCurve curve = learning_curve(study);
  Insights own = study.pipeline.model.visit(
      [&](const auto& model) { return insights_into(model, study, source); });
  if (curve.points.size() > 1)
    own.training.insert(own.training.begin(), curve_figure(study, curve));
  add("training", tr("Did it learn?"), own.training);
  add("scores", tr("How far to trust it"),
      schema.target.task == Task::regression ? residual_figures(study) : class_figures(study));
  add("threshold", tr("Finding the positive class"), threshold_figures(study));
  add("importance", tr("What it relies on"), importance_figures(study, source));
  add("inside", tr("Inside the model"), own.inside);
  add("boundary", tr("Where it draws the line"), boundary_figures(study, source));
  add("mistakes", tr("The worst mistakes"), mistake_figures(study, own.has_worksheets));
  std::ranges::copy(diagnose(study, curve, score), std::back_inserter(own.diagnoses));
  for (const Diagnosis& diagnosis : own.diagnoses) report.warnings.push_back(diagnosis.sentence);
  return own.diagnoses;
}

}  // namespace workings
