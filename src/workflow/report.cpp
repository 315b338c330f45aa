#include "workflow/report.h"

#include "pipeline/members.h"
#include "pipeline/replay.h"
#include "workflow/ranking.h"
#include "workflow/report/chapters.h"
#include "workflow/summary.h"

namespace workings {
namespace {

// A model of all the rows has none to show overfitting on. So its training is run again without one
// fold, with the recorded options, which make it just as long. Null if there is no need.
std::shared_ptr<const Study> run_with_validation(const Study& study, TrainRequest request) {
  if (study.scored_on != ScoredOn::folds || study.history.stages.size() < 2 ||
      !study.history.rows.held_out.empty())
    return nullptr;
  request.options = recorded_options(study.pipeline);
  request.options.holdout =
      1 / static_cast<double>(std::max<size_t>(Folds::default_count, study.fold_models.size()));
  request.options.refit = false;
  request.cross_validation.reset();
  request.save_checkpoint = nullptr;
  request.resume = nullptr;
  request.keep_study = true;
  Trial decided;
  decided.decision = study.pipeline.decision;
  request.trial = &decided;
  Notes repeated;
  return train(request, repeated).study;
}

// After a refit, the scores are those of the earlier model, and so is the whole report.
TrainResult as_scored(TrainResult result) {
  result.pipeline = result.study->pipeline;
  result.fit.ending = result.study->ending;
  return result;
}

DiagnosedReport finish(Report report, const TrainRequest& request, const TrainResult& result,
                       Notes& notes) {
  if (result.refitted) {
    report.facts.emplace_back(
        tr("Saved"),
        tr("a model with the same options, trained again on all {0} rows after scoring",
           result.fit.rows));
  }
  const Study& study = *result.study;
  const std::shared_ptr<const Study> validated = run_with_validation(study, request);
  std::vector<std::string> names;
  for (const auto& [name, sentence] :
       add_chapters(study, validated ? *validated : study, notes, report)) {
    names.push_back(name);
    notes.emplace_back(NoteCode::training, sentence);
  }
  // The score on the latest rows can be far worse than the headline, so it belongs in the summary.
  const auto latest = std::ranges::find(report.facts, tr("Latest"), &Facts::value_type::first);
  if (latest != report.facts.end()) report.summary.insert(report.summary.end() - 1, *latest);
  return {std::move(report), std::move(names)};
}

// The ranking follows the chapters about the chosen model's answers.
void add_ranking(const Text& title, const Ranking& ranking, Report& report) {
  const auto is_about_training = [](const Chapter& own) {
    return own.id == "training" || own.id == "inside";
  };
  report.chapters.insert(std::ranges::find_if(report.chapters, is_about_training),
                         ranking_chapter(title, ranking));
}

std::optional<TrainingSet> as_training_set(const Pipeline& pipeline, const Table& table) try {
  return same_training_set(pipeline, table, "");
} catch (const Error&) {
  return std::nullopt;
}

// The out-of-fold predictions of an ensemble's own fold models, or of new models like this one.
Trial cross_validate(const Study& study) {
  const Pipeline& pipeline = study.pipeline;
  const size_t count =
      pipeline.is_ensemble() ? pipeline.members[0].models.size() : Folds::default_count;
  const Folds folds(*study.table, study.set, study.options, count);
  std::vector<FoldFit> fits(count);
  if (pipeline.is_ensemble()) {
    for (size_t fold = 0; fold < count; ++fold) {
      fits[fold].pipeline = with_models_of_fold(pipeline, fold);
      fits[fold].pipeline.decision = {};
      folds.adopt(fold, fits[fold]);
    }
  } else {
    std::vector<FoldTask> tasks;
    while (tasks.size() < count) tasks.push_back({tasks.size(), study.options});
    fits = folds.fit(tasks, {});
  }
  for (FoldFit& fit : fits) fit.pipeline.decision = pipeline.decision;
  return folds.conclude(std::move(fits), study.options);
}

// On its own training rows, a model is scored by cross-validation.
Study study_on(const Pipeline& pipeline, const Table& table, Notes& notes) {
  Study study;
  study.pipeline = pipeline;
  study.table = &table;
  if (pipeline.training) study.options = recorded_options(pipeline);
  if (std::optional<TrainingSet> own = as_training_set(pipeline, table)) {
    study.set = std::move(*own);
    study.history.rows.train = study.set.rows.train;
    study.scored_on = ScoredOn::training;
    if (!pipeline.is_ensemble() || pipeline.members[0].models.size() > 1) {
      score_by_folds(study, cross_validate(study));
      return study;
    }
  } else {
    study.test = make_test_set(pipeline.schema, table, std::nullopt, notes);
    study.scored_on = ScoredOn::test;
    study.set.schema = pipeline.schema;
    study.set.truth = study.test->targets.values;
    study.set.rows.train = study.test->targets.labelled;
    study.set.examples = {study.test->features, pipeline.schema.target.task};
  }
  score_study(study, notes);
  return study;
}

}  // namespace

DiagnosedReport make_report(const TrainRequest& request, const TrainResult& result, Notes& notes) {
  DiagnosedReport made = finish({tr("Training report"), training_facts(request, as_scored(result))},
                                request, result, notes);
  if (request.cross_validation && request.cross_validation->is_search)
    add_ranking(tr("Which options?"), *result.ranking, made.report);
  return made;
}

DiagnosedReport make_report(const CompareRequest& request, const Comparison& comparison,
                            Notes& notes) {
  Report report{tr("Comparison report"), comparison_facts(request, comparison)};
  std::ranges::copy(winner_facts(comparison), std::back_inserter(report.facts));
  DiagnosedReport made =
      finish(std::move(report), {.data = request.table, .listener = request.listener},
             comparison.best, notes);
  add_ranking(tr("Which model?"), comparison.ranking, made.report);
  return made;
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
  add_chapters(study, study, {}, report);
  if (study.test)
    report.warnings.push_back(
        tr("These rows are taken as new. If the model was trained on any of them, the scores are "
           "too good."));
  if (ranking != nullptr) add_ranking(tr("Which model?"), *ranking, report);
  return report;
}

}  // namespace workings
