#include "workflow/report/chapters.h"

#include <algorithm>

#include "explain/all_families.h"
#include "pipeline/study/importance.h"
#include "sheet/chart.h"
#include "workflow/contributions.h"
#include "workflow/report/disclosure.h"
#include "workflow/report/mistakes.h"
#include "workflow/report/overview.h"

namespace workings {
namespace {

constexpr size_t max_bars = 15;
constexpr size_t max_effects = 6;
constexpr size_t max_named_columns = 4;

Text name_of_inputs(const Source& source, Range inputs) {
  const Text first = input_title(source, inputs.begin);
  return inputs.size() == 1 ? first : tr("{0} and the next {1}", first, inputs.size() - 1);
}

Figures importance_figures(const Study& study, const Source& source,
                           const std::vector<Importance>& importances) {
  std::vector<std::pair<Text, double>> bars;
  for (const auto& [inputs, drop] : importances) {
    if (bars.size() < max_bars) bars.emplace_back(name_of_inputs(source, inputs), drop);
  }
  if (bars.empty()) return {};
  const Metric metric = study.metric();
  Plot plot = bar_chart(lower_is_better(metric) ? tr("{0} added", describe_metric(metric))
                                                : tr("{0} lost", describe_metric(metric)),
                        bars);
  if (metric == Metric::accuracy || metric == Metric::balanced_accuracy)
    plot.x_axis = in_percent(plot.x_axis);
  return {
      figure(tr("Permutation importance"),
             tr("What the score loses when one column is shuffled among the scored rows. Columns "
                "that stand in for each other can both look unimportant."),
             plot)};
}

// Those whose importance is at least this fraction of the largest.
std::vector<Range> important_inputs(const std::vector<Importance>& importances, double fraction) {
  std::vector<Range> found;
  for (const auto& [inputs, drop] : importances) {
    if (drop > 0 && drop >= fraction * importances[0].drop) found.push_back(inputs);
  }
  return found;
}

Figures effects_of_important(const Study& study, const Source& source,
                             const std::vector<Importance>& importances,
                             const std::vector<size_t>& hidden) {
  std::vector<size_t> plotted;
  for (const Range inputs : important_inputs(importances, 0.01)) {
    if (inputs.size() == 1 && std::ranges::count(hidden, inputs.begin) == 0 &&
        plotted.size() < max_effects)
      plotted.push_back(inputs.begin);
  }
  Notes repeated;
  const auto background = find_background(study.pipeline, source.table, source.match, repeated);
  return background ? effect_figures(study, source, *background, plotted) : Figures{};
}

// The table's other columns.
void add_left_out(const Source& source, Facts& facts) {
  std::vector<Text> titles;
  for (const size_t column : all_columns(source.table)) {
    if (column != source.match.target && std::ranges::count(source.match.inputs, column) == 0)
      titles.push_back(source.table.title(column));
  }
  if (!titles.empty()) facts.emplace_back(tr("Left out"), list_of(titles, 30));
}

}  // namespace

std::vector<Diagnosis> add_chapters(const Study& study, const Study& validated, const Notes& notes,
                                    Report& report) {
  const Schema& schema = study.pipeline.schema;
  const Source source{schema, *study.table, study.match_for(schema)};
  const std::vector<size_t> hidden = private_inputs(study, source);
  report.notes = shareable_notes(source, hidden, notes);
  add_left_out(source, report.facts);
  const auto add = [&](const char* id, const Text& title, Figures figures) {
    if (!figures.empty()) report.chapters.push_back({id, title, std::move(figures)});
  };
  const auto add_boundary = [&] {
    if (hidden.empty())
      add("boundary", tr("Where it draws the line"), boundary_figures(study, source));
  };
  if (!study.options.traits().inputs.has_target()) {
    add_boundary();
    report.summary = overview_of(study, {}, notes);
    report.summary.emplace_back(tr("Your data"), describe_held_rows(study, {}, false, false));
    return {};
  }
  const LearningCurve curve = learning_curve(validated);
  Insights own = study.pipeline.model.visit(
      [&](const auto& model) { return insights_into(model, study, source); });
  if (curve.points.size() > 1) {
    Figure& shown = *own.training.insert(own.training.begin(), curve_figure(validated, curve));
    if (&validated != &study)
      shown.caption =
          tr("{0} For this plot, the same training was run with one fold held out.", shown.caption);
  }
  const std::vector<Importance> importances = permutation_importance(study);
  const Mistakes mistakes = worst_mistakes(study, hidden, own.has_worksheets);
  add("scores", tr("How far to trust it"),
      schema.target.task == Task::regression ? residual_figures(study) : class_figures(study));
  add("threshold", tr("Finding the positive class"), threshold_figures(study));
  add("importance", tr("What it relies on"), importance_figures(study, source, importances));
  add("mistakes", tr("The worst mistakes"), mistakes.figures);
  add("effects", tr("The effect of each column"),
      effects_of_important(study, source, importances, hidden));
  add("training", tr("Did it learn?"), own.training);
  for (const size_t input : hidden) {
    const std::string name = input_title(source, input).in(Language::en);
    std::erase_if(own.inside, [&](const Figure& figure) {
      return figure.title.in(Language::en).ends_with(name);
    });
  }
  add("inside", tr("Inside the model"), own.inside);
  add_boundary();
  std::vector<Text> names;
  for (const Range inputs : important_inputs(importances, 0.1)) {
    if (names.size() < max_named_columns) names.push_back(name_of_inputs(source, inputs));
  }
  report.summary = overview_of(study, names, notes);
  report.summary.emplace_back(tr("Your data"),
                              describe_held_rows(study, mistakes.rows, mistakes.has_worksheets,
                                                 own.shows_support_vectors && hidden.empty()));
  std::ranges::copy(diagnose(validated, curve, study.metrics), std::back_inserter(own.diagnoses));
  for (const Diagnosis& diagnosis : own.diagnoses) report.warnings.push_back(diagnosis.sentence);
  return own.diagnoses;
}

}  // namespace workings
