#include "workflow/selection/blending.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/stopwatch.h"

namespace workings {
namespace {

// The time for one prediction follows the size, and this much takes about half a millisecond.
constexpr double usual_bytes = 12e6;
constexpr double max_member_bytes = 200e6;
constexpr size_t max_selection_rows = 20'000;

// A count of right answers is too coarse to choose weights by.
Metric blending_metric(Metric metric) {
  if (is_about_decisions(metric)) return Metric::log_loss;
  return metric == Metric::r2 ? Metric::rmse : metric;
}

}  // namespace

Library::Library(const Contest& contest) : contest_(contest) {
  const Folds& folds = contest.folds();
  problem_.scoring = scoring_for(blending_metric(folds.metric()), folds.target());
  problem_.truth = folds.truth();
  problem_.row_weights = folds.weights();
  sizes_.limit = usual_bytes;
}

std::vector<double> Library::answers_of(const Trial& trial) const {
  if (problem_.scoring.classes == 0) return trial.out_of_fold.predicted;
  std::vector<double> answers(trial.predictions.values.size());
  const double* truth = &problem_.truth[problem_.truth.size() - answers.size()];
  const bool ranks = is_about_ranking(problem_.scoring.metric);
  for (size_t r = 0; r < answers.size(); ++r)
    answers[r] = trial.predictions.probabilities(
        r, ranks ? problem_.scoring.positive : static_cast<size_t>(truth[r]));
  return answers;
}

double Library::add(Candidate candidate) {
  Trial& trial = candidate.trial;
  auto bytes = static_cast<double>(trial.bytes * (contest_.needs_all_rows() ? 1 : trial.folds));
  if (bytes > max_member_bytes && !candidates_.empty()) bytes = HUGE_VAL;
  // A blend needs every fold's model, and a report needs the leader's. Otherwise the last model
  // alone is kept, in case the comparison is interrupted.
  const bool leads = candidates_.empty() || trial.loss < candidates_[order()[0]].loss();
  if (std::isinf(bytes) || !(contest_.options.blends || leads))
    trial.models.erase(trial.models.begin(), trial.models.end() - 1);
  sizes_.of_candidates.push_back(bytes);
  problem_.answers.push_back(answers_of(trial));
  candidates_.push_back(std::move(candidate));
  const Stopwatch clock;
  weights_ = select({}, {});
  selection_seconds_ = clock.seconds();
  const double before = loss_;
  loss_ = std::min(loss_, problem_.loss(problem_.blend(weights_)));
  return before > 0 ? 1 - loss_ / before : 0;
}

bool Library::is_hopeless(const Trial& partial) const {
  constexpr double max_excess = 0.1;
  constexpr double trial_weight = 0.05;
  const std::vector<double> own = answers_of(partial);
  Rows last = all_rows(problem_.truth.size());
  last.erase(last.begin(), last.end() - std::ssize(own));
  BlendProblem rivals = problem_.with_rows(last);
  rivals.answers = {rivals.blend(weights_), own};
  const double loss = rivals.loss(rivals.answers[0]);
  // A weak candidate is still of use if its errors differ from the blend's.
  return rivals.loss(own) > (1 + max_excess) * loss &&
         rivals.loss(rivals.blend(std::array{1 - trial_weight, trial_weight})) >= loss;
}

std::vector<double> Library::select(Range left_out, const Eligible& eligible) const {
  Rows rows = all_rows(problem_.truth.size());
  std::erase_if(rows, [&](Row r) {
    return (r >= left_out.begin && r < left_out.end) || problem_.row_weights[r] == 0;
  });
  BlendSizes sizes = sizes_;
  for (size_t c = 0; c < eligible.size(); ++c)
    sizes.of_candidates[c] =
        eligible[c] ? std::min(sizes.of_candidates[c], max_member_bytes) : HUGE_VAL;
  return select_blend(problem_.with_rows(spaced_rows(rows, max_selection_rows)), sizes);
}

std::vector<double> Library::weights_among(const Eligible& eligible) const {
  return select({}, eligible);
}

std::vector<size_t> Library::order() const {
  std::vector<size_t> positions(candidates_.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, {}, [&](size_t c) { return candidates_[c].loss(); });
  return positions;
}

Trial Library::judge_choices(Choose choose, bool calibrates) const {
  const Folds& folds = contest_.folds();
  const size_t classes = problem_.scoring.classes;
  std::vector<Range> ranges;
  for (const Split& split : folds.splits()) {
    const size_t begin = ranges.empty() ? 0 : ranges.back().end;
    ranges.push_back({begin, begin + split.held_out.size()});
  }
  const size_t rows = problem_.truth.size();
  Predictions all{.probabilities = Matrix(rows, classes), .values = std::vector<double>(rows)};
  std::vector<std::vector<double>> choices(ranges.size());
  parallel_queue(ranges.size(), [&](size_t fold, size_t) {
    const std::vector<double>& weights = choices[fold] = choose(ranges[fold]);
    for (size_t r = ranges[fold].begin; r < ranges[fold].end; ++r) {
      float* p = all.probabilities.view().row(r);
      for (size_t c = 0; c < weights.size(); ++c) {
        if (weights[c] == 0) continue;
        const Trial& own = candidates_[c].trial;
        if (classes == 0) all.values[r] += weights[c] * own.out_of_fold.predicted[r];
        for (size_t k = 0; k < classes; ++k)
          p[k] += static_cast<float>(weights[c] * own.predictions.probabilities(r, k));
      }
      if (classes > 0) all.values[r] = static_cast<double>(std::max_element(p, p + classes) - p);
    }
  });
  TrainOptions options = contest_.common;
  options.calibrate &= calibrates;
  const Model blend = std::make_shared<Blend>(std::vector{1.0}, classes);
  Trial trial = folds.judge(std::move(all), decision_for(options, contest_.whole, blend), options);
  trial.choices = std::move(choices);
  return trial;
}

// The other folds' models were trained on this fold's rows, so a little luck can still leak into
// the choice. That matters where luck may be all there is, and the median candidate has none on
// average.
Trial Library::discount_luck(Trial chosen) const {
  if (is_significantly_better(chosen, contest_.folds().ranking().baseline)) return chosen;
  std::vector<double> weights(candidates_.size());
  weights[order()[candidates_.size() / 2]] = 1;
  Trial median = judge_choices([&](Range) { return std::vector(weights); }, false);
  if (median.loss <= chosen.loss) return chosen;
  median.decision = std::move(chosen.decision);
  return median;
}

Trial Library::cross_validate_blend(const Eligible& eligible) const {
  return discount_luck(judge_choices([&](Range fold) { return select(fold, eligible); }, true));
}

Trial Library::blend_as_chosen() const {
  return judge_choices([&](Range) { return weights_; }, true);
}

Trial Library::cross_validate_single() const {
  const Folds& folds = contest_.folds();
  std::vector<Scorer> scorers;
  for (const Candidate& candidate : candidates_)
    scorers.push_back(folds.scorer(folds.metric(), candidate.trial.predictions));
  const auto best_without = [&](Range fold) {
    std::vector<double> losses;
    for (const Scorer& scorer : scorers) {
      const double score = scorer.score([&](size_t r) { return r < fold.begin || r >= fold.end; });
      losses.push_back(as_loss(folds.metric(), score));
    }
    std::vector<double> weights(losses.size());
    weights[std::ranges::min_element(losses) - losses.begin()] = 1;
    return weights;
  };
  return discount_luck(judge_choices(best_without, false));
}

}  // namespace workings
