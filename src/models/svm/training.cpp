#include "models/svm/training.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "base/error.h"
#include "base/parallel.h"
#include "base/split.h"
#include "models/svm/one_vs_one.h"
#include "models/svm/probability.h"
#include "models/svm/warm_starts.h"

namespace workings {
namespace {

constexpr size_t probability_folds = 5;

using Points = std::vector<Point>;

size_t cache_bytes(double megabytes, size_t solvers) {
  constexpr double max_megabytes = SIZE_MAX >> 21;
  return static_cast<size_t>(std::min(megabytes, max_megabytes) * (1 << 20)) / solvers;
}

// Up to this many evenly spaced points of each of a pair's two classes.
Rows sample_positions(size_t first_class, size_t points) {
  constexpr size_t per_class = 40;
  Rows positions = spaced_rows(all_rows(first_class), per_class);
  for (const Row p : spaced_rows(all_rows(points - first_class), per_class))
    positions.push_back(first_class + p);
  return positions;
}

// Trains a binary SVM for each pair of classes.
class OneVsOneTrainer {
 public:
  explicit OneVsOneTrainer(const SvmTraining& training)
      : training_(training),
        settings_(training.settings),
        problems_(training.examples, training.rows, settings_.type, training.classes) {}

  SvmFit train() {
    std::optional<WarmStarts> unshared;
    WarmStarts* starts =
        training_.cache != nullptr && training_.cache->allows_warm_starts &&
                WarmStarts::suits(settings_)
            ? &prepared(training_.cache, unshared, training_.examples, training_.rows)
            : nullptr;
    if (starts != nullptr) earlier_ = starts->take(settings_);
    SvmParts parts{settings_.type, settings_.kernel, problems_.classes};
    if (settings_.probability && separates_classes(settings_.type))
      parts.sigmoids.resize(pairs_.size());
    SvmFit fit{.solutions = solve_pairs(parts)};
    if (starts != nullptr) starts->keep(settings_, fit.solutions);
    fit.support = problems_.assemble(fit.solutions, parts);
    if (settings_.probability && settings_.type == SvmType::one_class)
      parts.density_marks = fit_density_marks(training_decisions(Svm(parts)));
    fit.model = std::make_shared<Svm>(std::move(parts));
    // Probabilities need every pair's decision value, and a regression needs more digits.
    if (training_.predicts_training_rows && separates_classes(settings_.type) &&
        !settings_.probability && !is_interrupted_)
      fit.training_predictions = problems_.predict(*fit.model, fit.solutions, training_.rows);
    return fit;
  }

  SmoStep watch(size_t pair, size_t iteration) const {
    CacheMemory cache(cache_bytes(settings_.cache_mb, 1));
    SolverRun run = new_run(cache);
    run.watched_iteration = iteration;
    solve_problem(problems_.points_of(pairs_[pair]), settings_, run);
    return run.watched.value();
  }

 private:
  std::vector<Solution> solve_pairs(SvmParts& parts) {
    // The largest pairs go first, so that no thread is still on a large one when the others finish.
    Rows order = all_rows(pairs_.size());
    std::ranges::stable_sort(order, std::greater(),
                             [&](size_t d) { return problems_.size_of(pairs_[d]); });
    for (const ClassPair pair : pairs_) total_work_ += static_cast<double>(problems_.size_of(pair));

    std::vector<CacheMemory> caches;
    const size_t solvers = std::min(pairs_.size(), thread_count());
    while (caches.size() < solvers) caches.emplace_back(cache_bytes(settings_.cache_mb, solvers));
    std::vector<Solution> solutions(pairs_.size());
    parallel_queue(pairs_.size(), [&](size_t task, size_t worker) {
      const size_t d = order[task];
      const Points points = problems_.points_of(pairs_[d]);
      if (!is_feasible(points, settings_)) {
        throw Error(
            tr("nu is infeasible: in every pair of classes, it can be at most twice the smaller "
               "class's fraction of the rows"));
      }
      SolverRun run = new_run(caches[worker]);
      if (is_interrupted_) {
        solutions[d] = solve_roughly(points, d, run, parts);
        return;
      }
      run.listener = [&](double violation) { return report(points.size(), violation); };
      solutions[d] = solve_pair(
          points, d, run, parts,
          earlier_ ? std::optional(WarmStart{earlier_->solutions[d], earlier_->settings.c})
                   : std::nullopt);
      report(points.size(), std::nullopt);
    });
    return solutions;
  }

  Solution solve_pair(const Points& points, size_t pair, SolverRun& run, SvmParts& parts,
                      const std::optional<WarmStart>& start) const {
    Solution solution = solve_problem(points, settings_, run, start);
    if (!settings_.probability || settings_.type == SvmType::one_class) return solution;
    const std::vector<double> decisions = cross_validate(points, pair, run);
    if (run.is_interrupted) solution.status = SolverStatus::interrupted;
    fit_probability_model(points, run.is_interrupted ? solution.decisions : decisions, pair, parts);
    return solution;
  }

  // A pair that has not begun when the training is interrupted still needs a decision function, so
  // it is solved on a few of its points.
  Solution solve_roughly(const Points& points, size_t pair, SolverRun& run, SvmParts& parts) const {
    const Rows positions =
        sample_positions(problems_.members[pairs_[pair].first].size(), points.size());
    Points sample;
    for (const Row p : positions) sample.push_back(points[p]);
    const Solution rough = solve_pair(sample, pair, run, parts, std::nullopt);
    Solution solution{.coefficients = std::vector<double>(points.size()),
                      .bias = rough.bias,
                      .iterations = rough.iterations,
                      .status = SolverStatus::interrupted};
    for (size_t s = 0; s < positions.size(); ++s)
      solution.coefficients[positions[s]] = rough.coefficients[s];
    return solution;
  }

  // The pairs are solved in parallel; if there is only one, the threads divide its kernel rows.
  SolverRun new_run(CacheMemory& cache) const {
    return {.features = training_.examples.features,
            .kernel = settings_.kernel,
            .cache = cache,
            .tolerance = settings_.tolerance,
            .shrinking = settings_.shrinking,
            .threaded = pairs_.size() == 1,
            .iteration_limit = settings_.max_iterations,
            .device = settings_.device};
  }

  // Estimates progress from the KKT violation, which falls about geometrically from 2 to the
  // tolerance. An empty `violation` means that the pair is solved. Returns false once the training
  // is interrupted.
  bool report(size_t points, std::optional<double> violation) {
    const std::scoped_lock lock(reporting_);
    const double part =
        violation ? std::log(2 / *violation) / std::log(2 / settings_.tolerance) : 1;
    const double work =
        done_work_ + static_cast<double>(points) * (part > 0 ? std::min(part, 1.0) : 0);
    if (!violation) done_work_ = work;
    fraction_ = std::max(fraction_, work / total_work_);
    if (!goes_on(training_.listener, {.fraction = fraction_})) is_interrupted_ = true;
    return !is_interrupted_;
  }

  // Each point's decision value under a model that was trained without it.
  std::vector<double> cross_validate(const Points& points, size_t pair, SolverRun& run) const {
    Rows order = all_rows(points.size());
    Random(settings_.seed, Stream::folds, pair).shuffle(std::span(order));
    // The folds are stratified: points are dealt out class by class.
    if (separates_classes(settings_.type))
      std::ranges::stable_partition(order, [&](size_t p) { return points[p].target > 0; });
    Rows rows;
    for (const size_t p : order) rows.push_back(points[p].row);
    Rows fold_of = first_of_groups(rows, training_.examples.groups);
    for (Row n = 0, dealt = 0; n < fold_of.size(); ++n)
      fold_of[n] = fold_of[n] == n ? dealt++ % probability_folds : fold_of[fold_of[n]];
    std::vector<double> decisions(points.size());
    for (size_t fold = 0; fold < std::min(probability_folds, points.size()); ++fold) {
      Points seen;
      Variables all;
      std::vector<size_t> unseen;
      for (size_t n = 0; n < order.size(); ++n) {
        all.push_back({points[order[n]].row});
        if (fold_of[n] == fold) {
          unseen.push_back(n);
        } else {
          seen.push_back(points[order[n]]);
        }
      }
      if (seen.empty() || run.is_interrupted) break;
      const Solution solution = solve_problem(seen, settings_, run);
      if (run.is_interrupted) break;
      // With a linear term of 0, the gradient is −Σ βK, which is the bias minus the decision value.
      std::vector<double> coefficients(all.size());
      for (size_t n = 0, s = 0; n < all.size(); ++n) {
        if (fold_of[n] != fold)
          all[n].upper = std::abs(coefficients[n] = solution.coefficients[s++]);
      }
      update_gradients(all, unseen, coefficients, run);
      for (const size_t n : unseen) decisions[order[n]] = solution.bias - all[n].gradient;
    }
    return decisions;
  }

  void fit_probability_model(const Points& points, std::vector<double> decisions, size_t pair,
                             SvmParts& parts) const {
    std::vector<double> targets;
    std::vector<double> weights;
    for (const Point& point : points) {
      targets.push_back(point.target);
      weights.push_back(settings_.weighted_platt ? point.weight : 1);
    }
    if (separates_classes(settings_.type)) {
      parts.sigmoids[pair] = fit_sigmoid(decisions, targets, weights);
      return;
    }
    for (size_t p = 0; p < points.size(); ++p) decisions[p] -= targets[p];
    parts.laplace_scale = fit_laplace(decisions);
  }

  std::vector<double> training_decisions(const Svm& one_class) const {
    std::vector<double> decisions(problems_.members[0].size());
    one_class.decide(training_.examples.features, problems_.members[0],
                     [&](size_t r, std::span<const double> own) { decisions[r] = own[0]; });
    return decisions;
  }

  const SvmTraining& training_;
  const SvmSettings& settings_;
  const OneVsOne problems_;
  const std::vector<ClassPair>& pairs_ = problems_.pairs;
  std::optional<WarmStarts::Entry> earlier_;

  std::atomic<bool> is_interrupted_ = false;
  std::mutex reporting_;
  double total_work_ = 0;
  double done_work_ = 0;
  double fraction_ = 0;
};

}  // namespace

SvmFit train_svm(const SvmTraining& training) { return OneVsOneTrainer(training).train(); }

SmoStep watch_iteration(const SvmTraining& training, size_t pair, size_t iteration) {
  return OneVsOneTrainer(training).watch(pair, iteration);
}

}  // namespace workings
