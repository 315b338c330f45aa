#include "workflow/report.h"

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
  if (result.scored_on == ScoredOn::folds) {
    request.options = result.options;
    request.options.holdout = 1 / static_cast<double>(folds);
    request.options.refit = false;
    result.split.settle(request.options.columns);
    request.cross_validation.reset();
    Notes repeated;
    study = train(request, repeated).study;
  }
  if (result.refitted || result.scored_on == ScoredOn::folds) {
    report.facts.emplace_back(
        tr("Pictures"),
        tr("of a second model with the same options, scored on {0}",
           describe_scored_rows(study->scored_on, study->metrics.rows, result.split)));
  }
  std::vector<std::string> names;
  for (const auto& [name, sentence] : add_chapters(*study, result.metrics, report)) {
    names.push_back(name);
    notes.emplace_back(NoteCode::training, sentence);
  }
  return {std::move(report), std::move(names)};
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
  const TrainResult& best = comparison.best.value();
  Report report{tr("Comparison report"), comparison_facts(request, comparison)};
  std::ranges::copy(model_facts(best), std::back_inserter(report.facts));
  report.chapters.push_back(
      ranking_chapter(tr("Which model?"), comparison.ranking, comparison.sizes));
  TrainRequest again{request.table, best.options, nullptr, nullptr, request.listener, true};
  again.trial = &comparison.ranking.candidates[0].trial;
  return finish(std::move(report), again, best, request.options.folds, notes);
}

}  // namespace workings
