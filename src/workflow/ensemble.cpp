#include "workflow/ensemble.h"

#include "base/hash.h"
#include "formats/members.h"
#include "pipeline/members.h"
#include "pipeline/version.h"

namespace workings {
namespace {

// The last fold's models have not seen its rows, so together they can stand in for the ensemble.
std::shared_ptr<Study> study_of_last_fold(const Contest& contest, const Library& library,
                                          const std::vector<double>& weights,
                                          const Decision& decision) {
  auto study = std::make_shared<Study>();
  study->pipeline =
      with_last_models(assemble_ensemble(contest, weights, fold_members(library, weights), {}));
  study->pipeline.decision = decision;
  const Split& fold = contest.folds().splits().back();
  study->set = contest.whole;
  study->set.rows = {contest.in_whole_table(fold.train), contest.in_whole_table(fold.held_out)};
  study->table = &contest.table;
  return study;
}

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
    }
  }
  number_schemas(ensemble.members);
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

TrainResult ensemble_result(const CompareRequest& request, const Contest& contest,
                            const Library& library, const std::vector<double>& weights,
                            Pipeline ensemble, const Metrics& metrics, Notes& notes) {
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
  result.metrics = metrics;
  result.scored_on = ScoredOn::folds;
  std::shared_ptr<Study> study;
  if (request.test != nullptr) {
    study = std::make_shared<Study>();
    study->pipeline = ensemble;
    study->set = contest.whole;
    study->table = request.test;
    study->test = make_test_set(ensemble.schema, *request.test, std::nullopt, notes);
    result.scored_on = study->scored_on = ScoredOn::test;
  } else if (request.keep_study) {
    study = study_of_last_fold(contest, library, weights, ensemble.decision);
  }
  result.pipeline = std::move(ensemble);
  if (!study) return result;
  study->options = contest.common;
  const double predict_seconds = score_study(*study, notes);
  if (request.keep_study) result.study = study;
  if (request.test == nullptr) return result;
  result.metrics = study->metrics;
  result.predict_seconds = predict_seconds;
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
  const auto held_out = std::make_shared<const Table>(table.with_rows(set.rows.held_out));
  TrainResult result =
      blend_candidates(settled, table.with_rows(set.rows.train), held_out.get(), notes);
  result.scored_on = ScoredOn::holdout;
  result.held_out_table = held_out;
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
