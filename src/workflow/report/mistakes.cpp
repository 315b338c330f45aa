#include "workflow/report/mistakes.h"

#include <algorithm>

#include "base/strings.h"
#include "workflow/contributions.h"
#include "workflow/explain.h"

namespace workings {
namespace {

constexpr size_t max_mistakes = 6;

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

// The model that made this prediction, or null if that was not kept.
const Pipeline* model_behind(const Study& study, size_t position) {
  if (study.scored_on != ScoredOn::folds) return &study.pipeline;
  const Row row = study.rows()[position];
  const auto fold = std::ranges::find_if(study.fold_models, [&](const FoldModel& own) {
    return std::ranges::count(own.rows, row) > 0;
  });
  if (fold == study.fold_models.end()) return nullptr;
  // A decision may have been fitted again since the folds were scored.
  const Predictions again = predict_matched(fold->pipeline, study.table->with_rows({row}),
                                            study.match_for(fold->pipeline.schema));
  const size_t answer = again.probabilities.cols() > 0 ? static_cast<size_t>(again.values[0]) : 0;
  const double listed = answer_of(study.predictions, position, answer);
  const bool agrees =
      std::abs(answer_of(again, 0, answer) - listed) <= 1e-4 * (1 + std::abs(listed));
  return agrees ? &fold->pipeline : nullptr;
}

Worksheet sheet_of_mistake(const Study& study, const Pipeline& model, Row row,
                           const std::vector<size_t>& hidden_inputs, bool can_draw_arithmetic) {
  Notes repeated;
  if (hidden_inputs.empty() && can_draw_arithmetic) {
    RowRequest request{*study.table, {row}};
    request.style.member_sheets = false;
    return explain_row(model, request, repeated);
  }
  const Source source{model.schema, *study.table, study.match_for(model.schema)};
  // A fold's model may lack a column, so its inputs are numbered differently.
  std::vector<size_t> hidden;
  for (size_t i = 0; i < model.schema.inputs.size(); ++i) {
    const auto is_open = [&](size_t other) {
      return study.pipeline.schema.inputs[other].name == model.schema.inputs[i].name &&
             std::ranges::count(hidden_inputs, other) == 0;
    };
    if (std::ranges::none_of(all_rows(study.pipeline.schema.inputs.size()), is_open))
      hidden.push_back(i);
  }
  Worksheet sheet = reasons_sheet(
      model, require_background(model, source.table, source.match, repeated), source, row, hidden);
  sheet.title = tr("Why row {0} got its answer", row + 1);
  if (!hidden.empty())
    sheet.summary = tr("Identifiers and free text are not shown. The command explain shows them.");
  return sheet;
}

}  // namespace

Mistakes worst_mistakes(const Study& study, const std::vector<size_t>& hidden_inputs,
                        bool can_draw_arithmetic) {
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
  Mistakes found;
  std::vector<const Pipeline*> models;
  Listing listing{{{tr("row"), tr("true"), tr("predicted")}}, 3};
  if (has_probabilities) listing.rows[0].push_back(tr("its probability"));
  for (const Row position : positions) {
    const Row row = found.rows.emplace_back(study.rows()[position]);
    const double answer = answers.values[position];
    listing.rows.push_back({row + 1, format_answer(study.truth()[row]), format_answer(answer)});
    if (has_probabilities)
      listing.rows.back().emplace_back(
          percent(answers.probabilities(position, static_cast<size_t>(answer))));
    models.push_back(model_behind(study, position));
  }
  found.has_worksheets = std::ranges::count(models, nullptr) == 0;
  for (size_t m = 0; found.has_worksheets && m < models.size(); ++m)
    listing.sheets.push_back(
        sheet_of_mistake(study, *models[m], found.rows[m], hidden_inputs, can_draw_arithmetic));
  Text caption =
      tr("A row that the model gets badly wrong is often mislabelled, or unlike any that it "
         "learnt from.");
  if (study.scored_on == ScoredOn::folds)
    caption = tr("{0} Each was predicted by the model of the other folds.", caption);
  found.figures = {{tr("Rows to look at"), caption, std::move(listing)}};
  return found;
}

}  // namespace workings
