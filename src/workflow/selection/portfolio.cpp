#include "workflow/selection/portfolio.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/parallel.h"
#include "formats/model_file.h"

namespace workings {
namespace {

// Two folds of fewer rows cannot tell that a candidate is hopeless.
constexpr size_t min_rows_to_drop = 2000;
// A candidate that lowers the blend's loss by less than this fraction is a strike against its kind.
constexpr double min_gain = 0.0015;
constexpr size_t max_strikes = 2;
// The whole search ends after a while in which no candidate has gained enough for its time.
constexpr double min_patience_seconds = 10;
constexpr double min_gain_per_patience = 0.005;

class PortfolioRunner {
 public:
  PortfolioRunner(const Contest& contest, const std::vector<OptionValues>& candidates,
                  const Stopwatch& clock, Notes& notes)
      : contest_(contest),
        candidates_(candidates),
        clock_(clock),
        notes_(notes),
        run_{Library(contest)} {}

  PortfolioRun run(const ProgressListener& listener, const Workers& workers) try {
    for (size_t next = 0; next < candidates_.size();) {
      const ProgressListener own = part_of(listener, next, candidates_.size());
      if (workers.count > 1 && has_result()) {
        own({});
        next = try_on_workers(next, workers, own);
      } else {
        if (is_worth_trying(next)) try_here(next, own);
        ++next;
      }
    }
    if (!has_result()) std::rethrow_exception(last_error_);
    return std::move(run_);
  } catch (const Interrupted&) {
    if (!has_result()) throw;
    run_.is_interrupted = true;
    return std::move(run_);
  }

 private:
  bool has_result() const { return !run_.library.candidates().empty(); }
  const std::string& kind_at(size_t position) const { return candidates_[position].at("model"); }

  // Boosting and networks gain most, and can be cut to fit any time. So each such kind's first
  // candidate is sure of a share.
  size_t shares_owed_from(size_t position) const {
    std::set<std::string> kinds;
    for (size_t c = position; c < candidates_.size(); ++c) {
      if (!strikes_.contains(kind_at(c)) &&
          !contest_.options_for(candidates_[c]).traits().length_option.empty())
        kinds.insert(kind_at(c));
    }
    return kinds.size();
  }

  double seconds_for_final_training(size_t position) const {
    const std::vector<Candidate>& finished = run_.library.candidates();
    const bool blends = contest_.options.blends;
    if (blends && !contest_.needs_all_rows()) return 0;
    const double growth = contest_.growth();
    const double most = contest_.options.budget * std::min(0.6, growth / (growth + 4));
    if (!has_result() || shares_owed_from(position) > 0) return most;
    double needed = 0;
    for (size_t c = 0; c < finished.size(); ++c) {
      if (blends ? run_.library.weights()[c] > 0 : c == run_.library.order()[0])
        needed += contest_.preprocessing_seconds() + seconds_on_all_rows(contest_, finished[c]);
    }
    // The next candidate may join them.
    return std::min(most, 1.5 * needed);
  }

  Allowance allowance_at(size_t position) const {
    const double budget = contest_.options.budget;
    if (std::isinf(budget)) return {};
    const auto selections = 1 + divide_up(contest_.options.folds, thread_count());
    const double ending = 0.03 * budget + contest_.preprocessing_seconds() +
                          1.5 * static_cast<double>(selections) * run_.library.selection_seconds();
    const double left = budget - clock_.seconds() - ending - seconds_for_final_training(position);
    size_t others = shares_owed_from(position + 1);
    // Its own kind is owed nothing more once it has had this share.
    if (others > 0 && others == shares_owed_from(position) &&
        !strikes_.contains(kind_at(position)) &&
        !contest_.options_for(candidates_[position]).traits().length_option.empty())
      --others;
    return {0.9 * left / static_cast<double>(1 + others), has_result() ? left : HUGE_VAL};
  }

  double patience() const { return std::max(min_patience_seconds, contest_.options.budget / 6); }

  // Each kind that the user named has its turn, and so do boosting and networks.
  bool is_needless(size_t position) const {
    if (!contest_.options.candidates.empty()) return false;
    const bool has_stalled = last_result_ - last_gain_ > patience();
    if (const auto known = strikes_.find(kind_at(position)); known != strikes_.end())
      return has_stalled || known->second >= max_strikes;
    return has_stalled && contest_.options.kinds.empty() && shares_owed_from(position) == 0;
  }

  bool is_worth_trying(size_t position) {
    if (is_needless(position)) {
      run_.needless.push_back(candidates_[position]);
      return false;
    }
    if (!has_result() || allowance_at(position).share > 0) return true;
    run_.untried.push_back(candidates_[position]);
    return false;
  }

  // What the user names is never dropped.
  bool may_drop(size_t position) const {
    const CompareOptions& options = contest_.options;
    return has_result() && contest_.folds().rows().size() >= min_rows_to_drop &&
           options.candidates.empty() &&
           (options.kinds.empty() || strikes_.contains(kind_at(position)));
  }

  void try_here(size_t position, const ProgressListener& listener) try {
    const OptionValues& own = candidates_[position];
    IsHopeless is_hopeless;
    if (may_drop(position)) {
      is_hopeless = [&](const std::vector<FoldFit>& fits) {
        return run_.library.is_hopeless(contest_.folds().conclude(fits, contest_.options_for(own)));
      };
    }
    enter(fit_candidate(contest_, own, allowance_at(position), listener, is_hopeless));
  } catch (const OutOfTime&) {
    run_.untried.push_back(candidates_[position]);
    strikes_.emplace(kind_at(position), 0);
  } catch (const Error& error) {
    last_error_ = std::current_exception();
    notes_.emplace_back(
        NoteCode::candidate_skipped,
        tr("skipped {0}: {1}", options_line(candidates_[position]), error.message()));
  }

  // Gives the position after the last candidate that it took.
  size_t try_on_workers(size_t next, const Workers& workers, const ProgressListener& listener) {
    Workers::Job job{.sample_size = contest_.sample_size()};
    std::vector<size_t> positions;
    for (; next < candidates_.size() && positions.size() < workers.count; ++next) {
      if (!is_worth_trying(next)) continue;
      positions.push_back(next);
      job.candidates.push_back(candidates_[next]);
      job.seconds = std::max(job.seconds, allowance_at(next).share);
    }
    if (positions.empty()) return next;
    std::vector<std::optional<FittedCandidate>> results = workers.fit(job);
    for (size_t r = 0; r < positions.size(); ++r) {
      // A failure is tried again here, to find its cause.
      if (!results.at(r)) {
        if (is_worth_trying(positions[r])) try_here(positions[r], listener);
        continue;
      }
      const TrainOptions options = contest_.options_for(results[r]->options);
      for (size_t fold = 0; FoldFit & fit : results[r]->fits) {
        contest_.folds().adopt(fold++, fit);
        fit.pipeline.decision = decision_for(options, contest_.whole, fit.pipeline.model);
      }
      enter(std::move(*results[r]));
    }
    return next;
  }

  void enter(FittedCandidate fitted) {
    Candidate candidate{fitted.options};
    Trial& trial = candidate.trial;
    trial = contest_.folds().conclude(std::move(fitted.fits), contest_.options_for(fitted.options));
    trial.bytes = stored_bytes(trial.models.back());
    size_t& strikes = strikes_[fitted.options.at("model")];
    const double began = std::exchange(last_result_, clock_.seconds());
    if (trial.is_complete()) {
      const double gain = run_.library.add(std::move(candidate));
      strikes = gain < min_gain ? strikes + 1 : 0;
      if (gain >= std::max(min_gain, min_gain_per_patience * (last_result_ - began) / patience()))
        last_gain_ = last_result_;
    } else {
      run_.dropped.push_back({fitted.options, trial.summary()});
      // A kind whose most promising candidate is hopeless is given up.
      const auto is_same_kind = [&](const Candidate& other) {
        return other.options.at("model") == fitted.options.at("model");
      };
      strikes =
          std::ranges::any_of(run_.library.candidates(), is_same_kind) ? strikes + 1 : max_strikes;
    }
  }

  const Contest& contest_;
  const std::vector<OptionValues>& candidates_;
  const Stopwatch& clock_;
  Notes& notes_;
  PortfolioRun run_;
  std::map<std::string, size_t> strikes_;  // in a row, for each kind that has had its turn
  double last_result_ = 0;                 // these two are times on the clock
  double last_gain_ = 0;
  std::exception_ptr last_error_;
};

}  // namespace

PortfolioRun run_portfolio(const Contest& contest, const std::vector<OptionValues>& candidates,
                           const Stopwatch& clock, const ProgressListener& listener,
                           const Workers& workers, Notes& notes) {
  return PortfolioRunner(contest, candidates, clock, notes).run(listener, workers);
}

double seconds_on_all_rows(const Contest& contest, const Candidate& candidate) {
  const Cost& cost = kind_named(candidate.options.at("model")).cost;
  return candidate.trial.fit_seconds *
         std::pow(contest.growth(), cost.exponent + cost.length_exponent);
}

size_t length_on_all_rows(const Contest& contest, const Candidate& candidate) {
  const Cost& cost = kind_named(candidate.options.at("model")).cost;
  return std::lround(static_cast<double>(candidate.trial.length) *
                     std::pow(contest.growth(), cost.length_exponent));
}

}  // namespace workings
