#include "workflow/selection/pilots.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "base/stopwatch.h"

namespace workings {
namespace {

constexpr size_t first_folds = 2;

size_t geometric_mean(size_t one, size_t other) {
  return std::max<size_t>(1, std::lround(std::sqrt(one * other)));
}

// How many fits' time this many take side by side.
double waves_of(size_t fits) { return static_cast<double>(divide_up(fits, thread_count())); }

class CandidateRun {
 public:
  CandidateRun(const Contest& contest, OptionValues own, Allowance allowance,
               const ProgressListener& listener)
      : contest_(contest),
        own_(std::move(own)),
        count_(contest.folds().splits().size()),
        length_option_(contest.options_for(own_).traits().length_option),
        allowance_(allowance),
        listener_(listener) {}

  FittedCandidate run(const IsHopeless& is_hopeless) {
    const bool has_pilots = !length_option_.empty() && !own_.contains(length_option_);
    if (!has_pilots && may_give_up()) allowance_.limit = allowance_.share;
    if (!has_pilots && (!is_hopeless || count_ == first_folds))
      return {own_, fit(tasks_for({0, count_}), 0, 1)};
    std::vector<FoldTask> tasks = tasks_for({count_ - first_folds, count_});
    for (size_t t = 0; has_pilots && t < tasks.size(); ++t) {
      tasks[t].is_pilot = true;
      tasks[t].is_time_up = [this] { return clock_.seconds() > pilots_share * allowance_.share; };
    }
    std::vector<FoldFit> first = fit(tasks, 0, pilots_share);
    if (is_hopeless && count_ > first_folds && is_hopeless(first)) return {own_, std::move(first)};
    if (has_pilots) {
      const std::vector<FoldTask> planned = plan_after(first);
      return {own_, fit(planned, pilots_share, 1)};
    }
    const size_t others = count_ - first_folds;
    if (may_give_up() && first[0].fit_seconds * waves_of(others) > seconds_left())
      throw OutOfTime();
    std::vector<FoldFit> all = fit(tasks_for({0, others}), pilots_share, 1);
    std::ranges::move(first, std::back_inserter(all));
    return {own_, std::move(all)};
  }

 private:
  static constexpr double pilots_share = 0.3;  // of the candidate's time

  bool may_give_up() const { return std::isfinite(allowance_.limit); }
  double seconds_left() const { return allowance_.share - clock_.seconds(); }

  std::vector<FoldTask> tasks_for(Range folds) const {
    const TrainOptions options = contest_.options_for(own_);
    std::vector<FoldTask> tasks;
    for (size_t fold = folds.begin; fold < folds.end; ++fold) tasks.push_back({fold, options});
    return tasks;
  }

  // The progress goes `from` one fraction `to` another meanwhile.
  std::vector<FoldFit> fit(const std::vector<FoldTask>& tasks, double from, double to) const {
    return contest_.folds().fit(tasks, [&](const Progress& progress) {
      if (listener_) listener_({.fraction = std::lerp(from, to, progress.fraction)});
      if (progress.fraction < 1 && clock_.seconds() > allowance_.limit) throw OutOfTime();
    });
  }

  std::vector<FoldTask> plan_after(const std::vector<FoldFit>& pilots) {
    const TrainingLength& one = pilots[0].length;
    const TrainingLength& other = pilots[1].length;
    const double fit_seconds = pilots[0].fit_seconds + pilots[1].fit_seconds;
    const double seconds_each = fit_seconds / static_cast<double>(one.run + other.run);
    // The folds that had no pilot must still be preprocessed.
    const double preprocessing =
        std::max(0.0, clock_.seconds() / waves_of(first_folds) - fit_seconds / 2);
    const double affordable = (seconds_left() / waves_of(count_) - preprocessing) / seconds_each;
    const size_t wanted = geometric_mean(one.wanted, other.wanted);
    const bool were_cut_short = clock_.seconds() > pilots_share * allowance_.share;
    if (were_cut_short || (one.needs_shortcut && other.needs_shortcut) ||
        static_cast<double>(wanted) > affordable) {
      // The changes become the candidate's own options, so that they can be repeated.
      const bool was_improving = one.best == one.run || other.best == other.run;
      const auto best = static_cast<double>(geometric_mean(one.best, other.best));
      const double length = std::min(affordable, were_cut_short && was_improving ? 2 * best : best);
      if (may_give_up() && length < std::max(1.0, best / 3)) throw OutOfTime();
      const bool is_tuned = contest_.options_for(own_).is_tuned();
      own_ = merged(one.shortcut, own_);
      own_[length_option_] = std::to_string(static_cast<size_t>(std::max(1.0, length)));
      if (is_tuned) own_["preset"] = name_of(Preset::tuned);
      return tasks_for({0, count_});
    }
    std::vector<FoldTask> tasks;
    for (size_t fold = 0; fold < count_; ++fold) {
      const size_t length = fold + 1 == count_   ? one.wanted
                            : fold + 2 == count_ ? other.wanted
                                                 : wanted;
      tasks.push_back({fold, contest_.options_for(own_, length)});
    }
    return tasks;
  }

  const Contest& contest_;
  OptionValues own_;
  size_t count_;  // of the folds
  std::string length_option_;
  Allowance allowance_;
  const ProgressListener& listener_;
  Stopwatch clock_;
};

}  // namespace

FittedCandidate fit_candidate(const Contest& contest, OptionValues own, Allowance allowance,
                              const ProgressListener& listener, const IsHopeless& is_hopeless) {
  return CandidateRun(contest, std::move(own), allowance, listener).run(is_hopeless);
}

}  // namespace workings
