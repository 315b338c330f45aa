#include "workflow/compare.h"

#include <algorithm>
#include <utility>

#include "formats/model_file.h"
#include "workflow/ensemble.h"
#include "workflow/final_training.h"
#include "workflow/selection/candidates.h"
#include "workflow/selection/leaks.h"

namespace workings {
namespace {

std::vector<OptionValues> portfolio_for(const Contest& contest, Notes& notes) {
  const CompareOptions& options = contest.options;
  if (!options.candidates.empty()) return options.candidates;
  const bool has_images = contest.table.has_images() || options.common.contains("image");
  return candidates_for(contest.whole, options.common, has_images, options.kinds, notes);
}

// Keeps each kind's best. One that was dropped had fewer rows to score it, so it comes last.
void rank_kinds(Comparison& comparison) {
  std::vector<Candidate> sorted = comparison.tried;
  std::ranges::stable_sort(sorted, {}, [](const Candidate& own) {
    return std::pair(!own.trial.is_complete(), own.loss());
  });
  std::vector<Candidate>& ranked = comparison.ranking.candidates;
  const auto kind_of = [](const Candidate& own) { return own.options.at("model"); };
  for (const Candidate& candidate : sorted) {
    if (std::ranges::count(ranked, kind_of(candidate), kind_of) == 0) ranked.push_back(candidate);
  }
  comparison.ranking.is_of_kinds = true;
}

size_t count_members(const std::vector<double>& weights) {
  return weights.size() - std::ranges::count(weights, 0.0);
}

// Chooses what to save, and makes it.
class Conclusion {
 public:
  Conclusion(const CompareRequest& request, const Contest& contest, const Library& library,
             Comparison& comparison, Notes& notes)
      : request_(request),
        contest_(contest),
        library_(library),
        comparison_(comparison),
        notes_(notes),
        training_(request, contest, library) {}

  void conclude() {
    const CompareOptions& options = contest_.options;
    single_ = library_.cross_validate_single();
    comparison_.single_score = single_.score;
    if (!options.blends) return save_single();
    blend_ = library_.cross_validate_blend();
    const bool has_rival = count_members(library_.weights()) > 1;
    // A member's score is that of one model for each row, and misses the gain from averaging its
    // models. So the blend wins a tie.
    const bool is_better = has_rival && !is_significantly_better(single_, blend_);
    if (contest_.needs_all_rows() && (is_better || options.only_blends))
      return save_retrained_blend();
    // The folds' models are ready, while a single model must still be trained.
    const bool lacks_time =
        !contest_.needs_all_rows() && !training_.has_time_for(library_.order()[0]);
    if (is_better || options.only_blends || (lacks_time && library_.candidates().size() > 1))
      return save_blend(library_.weights(), fold_members(library_, library_.weights()), {});
    if (has_rival) enter_blend(library_.weights(), 0);
    save_single();
  }

  // The best so far, from the folds' models alone.
  void salvage() {
    TrainResult& best = comparison_.best = {};
    best.interrupted = true;
    if (!contest_.options.blends) {
      best.pipeline = library_.candidates()[library_.order()[0]].trial.models.back();
      return;
    }
    best.pipeline =
        assemble_ensemble(contest_, library_.weights(), fold_members(library_, library_.weights()),
                          library_.blend_as_chosen());
    if (!contest_.needs_all_rows())
      best.pipeline.training = ensemble_record(contest_, library_, best.pipeline, {});
  }

 private:
  void save_single() {
    const size_t winner = training_.best_affordable();
    const Candidate& candidate = library_.candidates()[winner];
    Trial trial = candidate.trial;
    if (contest_.options.blends && winner == library_.order()[0]) {
      trial.score = single_.score;
      trial.loss = single_.loss;
      trial.block_losses = single_.block_losses;
      trial.metrics = single_.metrics;
      trial.predictions = single_.predictions;
      if (request_.keep_study) trial.models = chosen_fold_models(contest_, library_, single_);
    }
    trial.out_of_fold.rows = contest_.in_whole_table(trial.out_of_fold.rows);
    comparison_.best = training_.train_single(winner, trial, notes_);
    std::vector<Candidate>& ranked = comparison_.ranking.candidates;
    if (winner != library_.order()[0]) {
      notes_.emplace_back(NoteCode::candidate_skipped,
                          tr("{0} scored better, but would take too long to train on all the rows",
                             options_line(library_.candidates()[library_.order()[0]].options)));
    }
    std::erase_if(ranked, [&](const Candidate& other) {
      return other.options.at("model") == candidate.options.at("model");
    });
    ranked.insert(ranked.begin(), {candidate.options, trial.summary()});
    if (!comparison_.best.split.unordered_dates.empty()) score_latest(winner);
  }

  void save_retrained_blend() {
    const std::vector<size_t> chosen = training_.affordable_members();
    if (chosen.size() == 1 && !contest_.options.only_blends) return save_single();
    RetrainedMembers retrained = training_.train_members(chosen);
    Library::Eligible eligible;
    for (const double length : retrained.lengths) eligible.push_back(length > 0);
    const std::vector<double> weights = library_.weights_among(eligible);
    std::vector<Member> members;
    for (size_t c = 0; c < weights.size(); ++c) {
      if (weights[c] > 0) members.push_back(std::move(retrained.members[c]));
    }
    // The members were picked on all the rows, so their own score can only count if it is worse.
    if (count_members(weights) < count_members(library_.weights())) {
      const Trial fewer = library_.cross_validate_blend(eligible);
      if (fewer.loss > blend_.loss) {
        const Trial all = std::exchange(blend_, fewer);
        blend_.decision = all.decision;
        blend_.out_of_fold = all.out_of_fold;
      }
    }
    save_blend(weights, std::move(members), retrained.lengths);
  }

  void save_blend(const std::vector<double>& weights, std::vector<Member> members,
                  const std::vector<double>& lengths) {
    Pipeline pipeline = assemble_ensemble(contest_, weights, std::move(members), blend_);
    pipeline.training = ensemble_record(contest_, library_, pipeline, lengths);
    enter_blend(weights, stored_bytes(pipeline));
    comparison_.best =
        ensemble_result(request_, contest_, library_, std::move(pipeline), blend_, notes_);
    if (!contest_.whole.split.unordered_dates.empty())
      score_latest(std::ranges::max_element(weights) - weights.begin());
  }

  // Into the ranking. If it is saved, its size is known, and it comes first.
  void enter_blend(const std::vector<double>& weights, size_t saved_bytes) {
    Trial trial = blend_.summary();
    const size_t models = contest_.needs_all_rows() ? 1 : contest_.options.folds;
    for (size_t c = 0; c < weights.size(); ++c) {
      if (weights[c] == 0) continue;
      const Trial& member = library_.candidates()[c].trial;
      trial.fit_seconds += member.fit_seconds;
      trial.predict_seconds += static_cast<double>(models) * member.predict_seconds;
      trial.bytes += models * member.bytes;
    }
    std::vector<Candidate>& ranked = comparison_.ranking.candidates;
    auto place = std::ranges::find_if(ranked, [&](const Candidate& other) {
      return other.loss() > trial.loss || !other.trial.is_complete();
    });
    if (saved_bytes > 0) {
      trial.bytes = saved_bytes;
      place = ranked.begin();
    }
    ranked.insert(place, {OptionValues{{"model", "ensemble"}}, trial});
  }

  // One candidate stands in for an ensemble, whose members would take too long.
  void score_latest(size_t position) {
    if (request_.test != nullptr || !training_.has_time_for(position)) return;
    const Candidate& candidate = library_.candidates()[position];
    comparison_.best.latest =
        score_latest_rows({.data = request_.table, .listener = request_.listener},
                          contest_.options_for(candidate.options, candidate.trial.length),
                          contest_.whole.split.unordered_dates, candidate.trial.decision);
  }

  const CompareRequest& request_;
  const Contest& contest_;
  const Library& library_;
  Comparison& comparison_;
  Notes& notes_;
  FinalTraining training_;
  Trial single_;  // these two are cross-validated choices
  Trial blend_;
};

}  // namespace

Comparison compare(const CompareRequest& request, Notes& notes) {
  const Contest contest(request.table, request.options, notes);
  // An error in the test file should show before the comparison, not after it.
  if (Notes repeated; request.test != nullptr)
    make_test_set(contest.whole.schema, *request.test, {}, repeated);
  const std::vector<OptionValues> candidates = portfolio_for(contest, notes);
  Comparison comparison;
  comparison.ranking = contest.folds().ranking();
  comparison.leaks = find_leaks(contest.folds(), contest.common, notes);
  const PortfolioRun run =
      run_portfolio(contest, candidates, request.clock, request.listener, request.workers, notes);
  for (const Candidate& candidate : run.library.candidates())
    comparison.tried.push_back({candidate.options, candidate.trial.summary()});
  std::ranges::copy(run.dropped, std::back_inserter(comparison.tried));
  comparison.needless = run.needless;
  comparison.untried = run.untried;
  rank_kinds(comparison);
  Conclusion conclusion(request, contest, run.library, comparison, notes);
  try {
    run.is_interrupted ? conclusion.salvage() : conclusion.conclude();
  } catch (const Interrupted&) {
    conclusion.salvage();
  }
  comparison.seconds = request.clock.seconds();
  return comparison;
}

}  // namespace workings
