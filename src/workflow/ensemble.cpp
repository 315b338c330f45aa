#include "workflow/ensemble.h"

#include "base/hash.h"
#include "formats/members.h"
#include "pipeline/members.h"
#include "pipeline/version.h"

namespace workings {
namespace {

TrainResult blend_candidates(const TrainRequest& request, const Table& table, const Table* test,
                             Notes& notes) {
  const CompareRequest comparing{
      table, as_compare_options(request.options), test, {}, request.listener, request.keep_study};
  return compare(comparing, notes).best;
}

}  // namespace

std::vector<Member> fold_members(const Library& library, const std::vector<double>& weights) {
  std::vector<Member> members;
  for (size_t c = 0; c < weights.size(); ++c) {
    const Candidate& candidate = library.candidates()[c];
    if (weights[c] > 0) members.push_back({candidate.options, candidate.trial.models});
  }
  return members;
}

Pipeline assemble_ensemble(const Contest& contest, std::vector<double> weights,
                           std::vector<Member> members, const Trial& blend) {
  std::erase(weights, 0.0);
  std::vector<size_t> heaviest_first(weights.size());
  std::iota(heaviest_first.begin(), heaviest_first.end(), 0);
  std::ranges::stable_sort(heaviest_first, std::greater{}, [&](size_t m) { return weights[m]; });
  std::ranges::sort(weights, std::greater{});
  const TrainingSet& whole = contest.whole;
  Pipeline ensemble{contest.common.kind, whole.schema,
                    std::make_shared<Blend>(std::move(weights), whole.examples.classes)};
  ensemble.decision = blend.decision;
  for (const size_t m : heaviest_first) {
    // A member only answers with probabilities, from which the ensemble decides.
    for (Pipeline& model : ensemble.members.emplace_back(std::move(members[m])).models) {
      model.decision = {model.decision.calibration};
      model.training.reset();
      model.background.reset();
    }
  }
  number_schemas(ensemble.members);
  if (blend.out_of_fold.rows.empty()) return ensemble;
  ensemble.background =
      summarize(whole.schema, contest.table,
                match_columns(whole.schema, contest.table, contest.common.columns.target),
                whole.weighted_rows());
  if (whole.examples.task == Task::regression && !whole.schema.target.quantile) {
    const HeldOutValues errors{contest.in_whole_table(blend.out_of_fold.rows),
                               blend.out_of_fold.predicted};
    ensemble.intervals = fit_intervals(errors, whole.truth, &whole.examples.features);
  }
  return ensemble;
}

TrainingRecord ensemble_record(const Contest& contest, const Library& library,
                               const Pipeline& ensemble, const std::vector<double>& lengths) {
  TrainOptions options = contest.common;
  options.calibrate = false;  // every comparison calibrates
  contest.whole.split.settle(options.columns);
  auto& own = std::get<EnsembleOptions>(options.family);
  std::vector<OptionValues> candidates;
  for (const Candidate& candidate : library.candidates()) candidates.push_back(candidate.options);
  own.candidates = format_candidates(candidates);
  own.folds = contest.options.folds;
  own.sample = contest.sample_size();
  own.lengths = lengths;
  Hash weights;
  weights.add(ensemble.model.weights_hash());
  for (const Member& member : ensemble.members) {
    for (const Pipeline& model : member.models) weights.add(model.model.weights_hash());
  }
  return {.options = format_options(options),
          .rows = contest.whole.rows.train.size(),
          .data_hash = contest.whole.hash(),
          .weights_hash = weights.hex(),
          .engine = engine_name()};
}

std::vector<Pipeline> chosen_fold_models(const Contest& contest, const Library& library,
                                         const Trial& chosen) {
  Trial decided;
  decided.decision = chosen.decision;
  std::vector<Pipeline> models;
  for (size_t back = 1; back <= chosen.choices.size(); ++back) {
    const std::vector<double>& weights = chosen.choices[chosen.choices.size() - back];
    std::vector<Member> members;
    for (size_t c = 0; c < weights.size(); ++c) {
      const auto& [options, trial] = library.candidates()[c];
      if (weights[c] == 0) continue;
      if (trial.models.size() < back) return models;
      members.push_back({options, {trial.models[trial.models.size() - back]}});
    }
    Pipeline model = members[0].models[0];
    model.decision = {model.decision.calibration, chosen.decision.threshold,
                      chosen.decision.priors};
    if (members.size() > 1 || chosen.decision.calibration)
      model = assemble_ensemble(contest, weights, std::move(members), decided);
    models.insert(models.begin(), std::move(model));
  }
  return models;
}

TrainResult ensemble_result(const CompareRequest& request, const Contest& contest,
                            const Library& library, Pipeline ensemble, const Trial& blend,
                            Notes& notes) {
  TrainResult result;
  result.options = contest.common;
  result.split = contest.whole.split;
  result.fit_seconds = request.clock.seconds();
  result.fit.model = ensemble.model;
  result.fit.options = contest.common.family;
  result.fit.result = EnsembleResult{};
  result.fit.rows = contest.whole.rows.train.size();
  result.fit.stopped = "blended";
  result.fit.ending =
      contest.needs_all_rows()
          ? tr("each member was trained again on all the rows")
          : tr("each member is the mean of its {0} folds' models", contest.options.folds);
  result.metrics = blend.metrics;
  result.scored_on = ScoredOn::folds;
  result.pipeline = std::move(ensemble);
  if (request.test == nullptr && !request.keep_study) return result;
  const auto study = std::make_shared<Study>();
  study->pipeline = result.pipeline;
  study->options = contest.common;
  study->set = contest.whole;
  study->ending = result.fit.ending;
  study->table = request.test != nullptr ? request.test : &contest.table;
  if (request.keep_study) result.study = study;
  if (request.test == nullptr) {
    Trial shown = blend;
    shown.out_of_fold.rows = contest.in_whole_table(blend.out_of_fold.rows);
    shown.models = chosen_fold_models(contest, library, blend);
    score_by_folds(*study, shown);
    return result;
  }
  study->test = make_test_set(study->pipeline.schema, *request.test, std::nullopt, notes);
  result.scored_on = study->scored_on = ScoredOn::test;
  result.predict_seconds = score_study(*study, notes);
  result.metrics = study->metrics;
  return result;
}

TrainResult train_ensemble(const TrainRequest& request, Notes& notes) {
  const TrainOptions& options = request.options;
  const Text asked = options.traits().is_ensemble ? "--model ensemble" : "--members";
  require_usage(request.data.table != nullptr, tr("{0} needs a table", asked));
  forbid_together(
      request.cross_validation.has_value(), asked,
      request.cross_validation && request.cross_validation->is_search ? "--search" : "--cv");
  forbid_together(request.is_checkpointed, asked, "--checkpoint");
  forbid_together(options.device != Device::cpu, asked, "--device cuda");
  const Table& table = *request.data.table;
  // The folds score it, so rows are held out only if that is asked for.
  if (options.holdout.value_or(0) == 0)
    return blend_candidates(request, table, request.test, notes);
  forbid_together(request.test != nullptr, "--holdout", "--test");
  Notes repeated;
  const TrainingSet set = make_training_set(table, options, nullptr, repeated);
  if (set.rows.held_out.empty()) return blend_candidates(request, table, nullptr, notes);
  TrainRequest settled = request;
  set.split.settle(settled.options.columns);
  settled.options.columns.task = set.examples.task;
  const Table held_out = table.with_rows(set.rows.held_out);
  TrainResult result = blend_candidates(settled, table.with_rows(set.rows.train), &held_out, notes);
  result.scored_on = ScoredOn::holdout;
  if (result.study) {
    // The report must number the rows as the file does.
    const auto study = std::make_shared<Study>(*result.study);
    study->table = &table;
    study->scored_on = ScoredOn::holdout;
    study->test = make_test_set(study->pipeline.schema, table, std::nullopt, repeated);
    study->test->targets.labelled = set.rows.held_out;
    result.study = study;
  }
  if (result.interrupted || !(options.refit || set.split.kind == SplitKind::time)) return result;
  settled.keep_study = false;
  const TrainResult again = blend_candidates(settled, table, nullptr, repeated);
  if (again.interrupted) return result;
  result.pipeline = again.pipeline;
  result.fit = again.fit;
  result.refitted = true;
  return result;
}

}  // namespace workings
