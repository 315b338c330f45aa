#include "models/svm/training.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/error.h"
#include "base/parallel.h"
#include "base/split.h"
#include "models/svm/probability.h"

namespace workings {
namespace {

constexpr size_t probability_folds = 5;

using Points = std::vector<Point>;

size_t cache_bytes(double megabytes, size_t solvers) {
  constexpr double max_megabytes = 1 << 30;
  return static_cast<size_t>(std::min(megabytes, max_megabytes) * (1 << 20)) / solvers;
}

// Trains a binary SVM for each pair of classes. Regression and the one-class SVM count as one pair
// whose second class is empty.
class OneVsOneTrainer {
 public:
  explicit OneVsOneTrainer(const SvmTraining& training)
      : training_(training), settings_(training.settings) {
    const Examples& examples = training.examples;
    if (!is_regression(settings_.type)) classes_ = training.classes;
    if (!is_regression(settings_.type) && classes_.empty()) {
      classes_ = {1, 0};
      if (examples.classes > 2 && separates_classes(settings_.type)) {
        classes_.resize(examples.classes);
        std::iota(classes_.begin(), classes_.end(), 0);
      }
    }
    members_.resize(std::max<size_t>(2, classes_.size()));
    std::vector<size_t> position_of(classes_.size());
    for (size_t c = 0; c < classes_.size(); ++c) position_of[classes_[c]] = c;
    for (const Row row : training.rows) {
      const size_t c = separates_classes(settings_.type)
                           ? position_of[static_cast<size_t>(examples.targets[row])]
                           : 0;
      if (examples.weight(row) > 0) members_[c].push_back(row);
    }
    require_memory(solution_bytes());
    pairs_ = one_vs_one_pairs(members_.size());
  }

  SvmFit train() {
    // The largest pairs go first, so that no thread is still on a large one when the others finish.
    Rows order = all_rows(pairs_.size());
    std::ranges::stable_sort(order, std::greater(), [&](size_t d) { return size_of(pairs_[d]); });
    for (const ClassPair pair : pairs_) total_work_ += static_cast<double>(size_of(pair));

    std::vector<CacheMemory> caches;
    const size_t solvers = std::min(pairs_.size(), thread_count());
    while (caches.size() < solvers) caches.emplace_back(cache_bytes(settings_.cache_mb, solvers));
    SvmParts parts{settings_.type, settings_.kernel, classes_};
    if (settings_.probability && separates_classes(settings_.type))
      parts.sigmoids.resize(pairs_.size());
    std::vector<Solution> solutions(pairs_.size());
    parallel_queue(pairs_.size(), [&](size_t task, size_t worker) {
      const size_t d = order[task];
      const Points points = points_of(pairs_[d]);
      if (!is_feasible(points, settings_)) {
        throw Error(
            tr("nu is infeasible: in every pair of classes, it can be at most twice the smaller "
               "class's fraction of the rows"));
      }
      SolverRun run = new_run(caches[worker]);
      run.listener = [&](double violation) { report(points.size(), violation); };
      solutions[d] = solve_problem(points, settings_, run);
      if (settings_.probability && settings_.type != SvmType::one_class)
        fit_probability_model(points, d, run, parts);
      report(points.size(), std::nullopt);
    });
    caches.clear();
    return assemble(std::move(parts), std::move(solutions));
  }

  SmoStep watch(size_t pair, size_t iteration) const {
    CacheMemory cache(cache_bytes(settings_.cache_mb, 1));
    SolverRun run = new_run(cache);
    run.watched_iteration = iteration;
    solve_problem(points_of(pairs_[pair]), settings_, run);
    return run.watched.value();
  }

 private:
  // Every pair of classes keeps a solution, with a coefficient for each row of the two.
  double solution_bytes() const {
    const auto others = static_cast<double>(members_.size() - 1);
    const double pairs = others * (others + 1) / 2;
    double rows = 0;
    for (const Rows& members : members_) rows += static_cast<double>(members.size());
    return pairs * (sizeof(ClassPair) + sizeof(size_t) + sizeof(Solution)) +
           others * rows * sizeof(double);
  }

  size_t size_of(ClassPair pair) const {
    return members_[pair.first].size() + members_[pair.second].size();
  }

  Points points_of(ClassPair pair) const {
    const Examples& examples = training_.examples;
    Points points;
    for (const size_t c : {pair.first, pair.second}) {
      const double sign = c == pair.first ? 1 : -1;
      for (const Row row : members_[c]) {
        points.push_back({row, is_regression(settings_.type) ? examples.targets[row] : sign,
                          examples.weight(row)});
      }
    }
    return points;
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
  // tolerance. An empty `violation` means that the pair is solved.
  void report(size_t points, std::optional<double> violation) {
    const std::scoped_lock lock(reporting_);
    const double part =
        violation ? std::log(2 / *violation) / std::log(2 / settings_.tolerance) : 1;
    const double work =
        done_work_ + static_cast<double>(points) * (part > 0 ? std::min(part, 1.0) : 0);
    if (!violation) done_work_ = work;
    fraction_ = std::max(fraction_, work / total_work_);
    if (training_.listener) training_.listener({.fraction = fraction_});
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
      if (seen.empty()) break;
      const Solution solution = solve_problem(seen, settings_, run);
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

  void fit_probability_model(const Points& points, size_t pair, SolverRun& run,
                             SvmParts& parts) const {
    std::vector<double> decisions = cross_validate(points, pair, run);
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
    std::vector<double> decisions(members_[0].size());
    one_class.decide(training_.examples.features, members_[0],
                     [&](size_t r, std::span<const double> own) { decisions[r] = own[0]; });
    return decisions;
  }

  // Calls `visit(class, member, other class, coefficient)` for each non-zero coefficient.
  template <class Visit>
  void for_each_coefficient(const std::vector<Solution>& solutions, const Visit& visit) const {
    for (size_t d = 0; d < pairs_.size(); ++d) {
      const auto [first, second] = pairs_[d];
      const size_t split = members_[first].size();
      for (size_t p = 0; const double coefficient : solutions[d].coefficients) {
        if (coefficient != 0 && p < split) visit(first, p, second, coefficient);
        if (coefficient != 0 && p >= split) visit(second, p - split, first, coefficient);
        ++p;
      }
    }
  }

  SvmFit assemble(SvmParts parts, std::vector<Solution> solutions) const {
    std::vector<std::vector<std::optional<size_t>>> vector_of;
    for (const Rows& members : members_) vector_of.emplace_back(members.size());
    for_each_coefficient(
        solutions, [&](size_t c, size_t member, size_t, double) { vector_of[c][member] = 0; });
    Rows support;
    for (size_t c = 0; c < members_.size(); ++c) {
      for (size_t member = 0; member < members_[c].size(); ++member) {
        if (!vector_of[c][member]) continue;
        vector_of[c][member] = support.size();
        support.push_back(members_[c][member]);
        if (separates_classes(settings_.type)) parts.vector_classes.push_back(c);
      }
    }
    parts.vectors = copy_rows(training_.examples.features, support);
    require_memory(static_cast<double>(parts.coefficient_rows() * support.size() * sizeof(double)));
    parts.coefficients.resize(parts.coefficient_rows() * support.size());
    for_each_coefficient(solutions, [&](size_t c, size_t member, size_t other, double coefficient) {
      parts.coefficients[SvmParts::row_against(c, other) * support.size() + *vector_of[c][member]] =
          coefficient;
    });
    for (const Solution& solution : solutions) parts.biases.push_back(solution.bias);
    if (settings_.probability && settings_.type == SvmType::one_class)
      parts.density_marks = fit_density_marks(training_decisions(Svm(parts)));
    return {std::make_shared<Svm>(std::move(parts)), std::move(support), std::move(solutions)};
  }

  const SvmTraining& training_;
  const SvmSettings& settings_;
  std::vector<size_t> classes_;
  std::vector<Rows> members_;  // the rows of each class, in the order of `classes_`
  std::vector<ClassPair> pairs_;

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
