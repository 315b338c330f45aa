#include "workflow/report.h"

#include "pipeline/members.h"
#include "pipeline/replay.h"
#include "workflow/chapters.h"
#include "workflow/ranking.h"
#include "workflow/summary.h"

namespace workings {
namespace {

// A model that was scored by `folds` has no held-out rows to draw, so another one is trained on all
// the folds but one.
DiagnosedReport finish(Report report, TrainRequest request, const TrainResult& result, size_t folds,
                       Notes& notes) {
  for (const Note& note : notes) report.notes.push_back(note.text);
  std::shared_ptr<const Study> study = result.study;
  const bool is_ensemble = result.pipeline.is_ensemble();
  if (result.scored_on == ScoredOn::folds && !is_ensemble) {
    request.options = result.options;
    request.options.holdout = 1 / static_cast<double>(folds);
    request.options.refit = false;
    result.split.settle(request.options.columns);
    request.cross_validation.reset();
    Notes repeated;
    study = train(request, repeated).study;
  }
  if (result.refitted || result.scored_on == ScoredOn::folds) {
    const Text rows = describe_scored_rows(study->scored_on, study->metrics.rows, result.split);
    report.facts.emplace_back(
        tr("Pictures"), is_ensemble && !result.refitted
                            ? tr("of the members' models for the last fold, scored on {0}", rows)
                            : tr("of a second model with the same options, scored on {0}", rows));
  }
  std::vector<std::string> names;
  for (const auto& [name, sentence] : add_chapters(*study, result.metrics, report)) {
    names.push_back(name);
    notes.emplace_back(NoteCode::training, sentence);
  }
  return {std::move(report), std::move(names)};
}

std::optional<TrainingSet> as_training_set(const Pipeline& pipeline, const Table& table) try {
  return same_training_set(pipeline, table, "");
} catch (const Error&) {
  return std::nullopt;
}

// On its own training rows, a model is replaced by one that has not seen some of them.
Study study_on(const Pipeline& pipeline, const Table& table, Notes& notes) {
  Study study;
  study.pipeline = pipeline;
  study.table = &table;
  if (pipeline.training) study.options = recorded_options(pipeline);
  std::optional<TrainingSet> own = as_training_set(pipeline, table);
  if (!own) {
    study.test = make_test_set(pipeline.schema, table, std::nullopt, notes);
    study.scored_on = ScoredOn::test;
    study.set.schema = pipeline.schema;
    study.set.truth = study.test->targets.values;
    study.set.rows.train = study.test->targets.labelled;
    study.set.examples = {study.test->features, pipeline.schema.target.task};
  } else if (!pipeline.is_ensemble()) {
    TrainRequest again{.data = table, .options = study.options, .keep_study = true};
    again.options.holdout = 1 / static_cast<double>(Folds::default_count);
    Trial trial;
    trial.decision = pipeline.decision;
    again.trial = &trial;
    Notes repeated;
    return *train(again, repeated).study;
  } else {
    study.set = std::move(*own);
    const size_t folds = pipeline.members[0].models.size();
    study.scored_on = folds > 1 ? ScoredOn::holdout : ScoredOn::training;
    if (folds > 1) study.set.rows = Folds(table, study.set, study.options, folds).splits().back();
    study.pipeline = with_last_models(pipeline);
  }
  score_study(study, notes);
  return study;
}

}  // namespace

DiagnosedReport make_report(const TrainRequest& request, const TrainResult& result, Notes& notes) {
  Report report{tr("Training report"), training_facts(request, result)};
  const auto& plan = request.cross_validation;
  if (plan && plan->is_search)
    report.chapters.push_back(ranking_chapter(tr("Which options?"), *result.ranking));
  TrainRequest again = request;
  if (plan) again.trial = &result.ranking->candidates[0].trial;
  return finish(std::move(report), again, result, plan ? plan->folds : Folds::default_count, notes);
}

DiagnosedReport make_report(const CompareRequest& request, const Comparison& comparison,
                            Notes& notes) {
  const TrainResult& best = comparison.best;
  Report report{tr("Comparison report"), comparison_facts(request, comparison)};
  std::ranges::copy(winner_facts(comparison), std::back_inserter(report.facts));
  report.chapters.push_back(ranking_chapter(tr("Which model?"), comparison.ranking));
  TrainRequest again{request.table, best.options, nullptr, nullptr, request.listener, true};
  again.trial = &comparison.best_trial;
  return finish(std::move(report), again, best, request.options.folds, notes);
}

Report make_report(const Pipeline& pipeline, const Table& table, const Ranking* ranking,
                   Notes& notes) {
  const Study study = study_on(pipeline, table, notes);
  const Text rows = describe_scored_rows(study.scored_on, study.metrics.rows, study.set.split);
  Report report{tr("Model report"),
                {{tr("Target"), describe_target(pipeline.schema.target)},
                 {tr("Inputs"), describe_inputs(pipeline.schema)},
                 {tr("Model"), describe_model(pipeline)}}};
  std::ranges::copy(score_facts(study.metrics, pipeline, rows), std::back_inserter(report.facts));
  if (study.scored_on == ScoredOn::holdout) {
    report.facts.emplace_back(
        tr("Pictures"), pipeline.is_ensemble()
                            ? tr("of the members' models for the last fold, scored on {0}", rows)
                            : tr("of a second model with the same options, scored on {0}", rows));
  }
  if (ranking != nullptr) report.chapters.push_back(ranking_chapter(tr("Which model?"), *ranking));
  add_chapters(study, study.metrics, report);
  return report;
}

}  // namespace workings
