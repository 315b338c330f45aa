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
  constexpr double most_megabytes = 1 << 30;
  return static_cast<size_t>(std::min(megabytes, most_megabytes) * (1 << 20)) / solvers;
}

class Tournament {
 public:
  explicit Tournament(const SvmTraining& training)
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
    std::vector<size_t> side_of(classes_.size());
    for (size_t side = 0; side < classes_.size(); ++side) side_of[classes_[side]] = side;
    for (const Row row : training.rows) {
      const size_t side = separates_classes(settings_.type)
                              ? side_of[static_cast<size_t>(examples.targets[row])]
                              : 0;
      if (examples.weight(row) > 0) members_[side].push_back(row);
    }
    require_memory(solution_bytes());
    duels_ = duels_among(members_.size());
  }

  SvmFit train() {
    // The largest first, so that no thread is left alone with one at the end.
    std::vector<size_t> order(duels_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t d) { return size_of(duels_[d]); });
    for (const Duel duel : duels_) total_work_ += static_cast<double>(size_of(duel));

    std::vector<CacheMemory> caches;
    const size_t solvers = std::min(duels_.size(), thread_count());
    while (caches.size() < solvers) caches.emplace_back(cache_bytes(settings_.cache_mb, solvers));
    SvmParts parts{settings_.type, settings_.kernel, classes_};
    if (settings_.probability && separates_classes(settings_.type))
      parts.sigmoids.resize(duels_.size());
    std::vector<Solution> solutions(duels_.size());
    parallel_queue(duels_.size(), [&](size_t task, size_t worker) {
      const size_t d = order[task];
      const Points points = points_of(duels_[d]);
      if (!is_feasible(points, settings_)) {
        throw Error(
            tr("nu is infeasible: it may be at most twice the smaller class's share of any two "
               "classes"));
      }
      SolverRun run = new_run(caches[worker]);
      run.listener = [&](double gap) { report(points.size(), gap); };
      solutions[d] = solve_problem(points, settings_, run);
      if (settings_.probability && settings_.type != SvmType::one_class)
        estimate_errors(points, d, run, parts);
      report(points.size(), std::nullopt);
    });
    caches.clear();
    return assemble(std::move(parts), std::move(solutions));
  }

  PairStep watch(size_t duel, size_t iteration) const {
    CacheMemory cache(cache_bytes(settings_.cache_mb, 1));
    SolverRun run = new_run(cache);
    run.watched_iteration = iteration;
    solve_problem(points_of(duels_[duel]), settings_, run);
    return run.watched.value();
  }

 private:
  // Every pair of classes keeps a solution, with a coefficient for each row of the two.
  double solution_bytes() const {
    const auto others = static_cast<double>(members_.size() - 1);
    const double pairs = others * (others + 1) / 2;
    double rows = 0;
    for (const Rows& members : members_) rows += static_cast<double>(members.size());
    return pairs * (sizeof(Duel) + sizeof(size_t) + sizeof(Solution)) +
           others * rows * sizeof(double);
  }

  size_t size_of(Duel duel) const {
    return members_[duel.first].size() + members_[duel.second].size();
  }

  Points points_of(Duel duel) const {
    const Examples& examples = training_.examples;
    Points points;
    for (const size_t side : {duel.first, duel.second}) {
      const double sign = side == duel.first ? 1 : -1;
      for (const Row row : members_[side]) {
        points.push_back({row, is_regression(settings_.type) ? examples.targets[row] : sign,
                          examples.weight(row)});
      }
    }
    return points;
  }

  // Threads share the duels or, if there is one, its kernel rows.
  SolverRun new_run(CacheMemory& cache) const {
    return {.features = training_.examples.features,
            .kernel = settings_.kernel,
            .cache = cache,
            .tolerance = settings_.tolerance,
            .shrinking = settings_.shrinking,
            .threaded = duels_.size() == 1,
            .iteration_limit = settings_.most_iterations,
            .device = settings_.device};
  }

  // With no gap, the duel is done. The gap falls about geometrically, from 2 to the tolerance.
  void report(size_t points, std::optional<double> gap) {
    const std::scoped_lock lock(reporting_);
    const double part = gap ? std::log(2 / *gap) / std::log(2 / settings_.tolerance) : 1;
    const double work =
        done_work_ + static_cast<double>(points) * (part > 0 ? std::min(part, 1.0) : 0);
    if (!gap) done_work_ = work;
    fraction_ = std::max(fraction_, work / total_work_);
    if (training_.listener) training_.listener({.fraction = fraction_});
  }

  // Each point's decision by a model that did not see it.
  std::vector<double> cross_validate(const Points& points, size_t duel, SolverRun& run) const {
    std::vector<size_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    Random(settings_.seed, Stream::folds, duel).shuffle(std::span(order));
    // Dealt out class by class, so that every fold has its share of both.
    if (separates_classes(settings_.type))
      std::ranges::stable_partition(order, [&](size_t p) { return points[p].target > 0; });
    Rows rows;
    for (const size_t p : order) rows.push_back(points[p].row);
    Rows fold_of = first_duplicates(rows, training_.examples.duplicates);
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
      // With no wish, a gradient is minus the sum of the kernel terms.
      std::vector<double> coefficients(all.size());
      for (size_t n = 0, s = 0; n < all.size(); ++n) {
        if (fold_of[n] != fold)
          all[n].high = std::abs(coefficients[n] = solution.coefficients[s++]);
      }
      update_gradients(all, unseen, coefficients, run);
      for (const size_t n : unseen) decisions[order[n]] = solution.bias - all[n].gradient;
    }
    return decisions;
  }

  void estimate_errors(const Points& points, size_t duel, SolverRun& run, SvmParts& parts) const {
    std::vector<double> decisions = cross_validate(points, duel, run);
    std::vector<double> targets;
    std::vector<double> weights;
    for (const Point& point : points) {
      targets.push_back(point.target);
      weights.push_back(settings_.weighs_sigmoids ? point.weight : 1);
    }
    if (separates_classes(settings_.type)) {
      parts.sigmoids[duel] = fit_sigmoid(decisions, targets, weights);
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

  // Calls `visit(side, member, other side, coefficient)` for each non-zero coefficient.
  template <class Visit>
  void for_each_coefficient(const std::vector<Solution>& solutions, const Visit& visit) const {
    for (size_t d = 0; d < duels_.size(); ++d) {
      const auto [first, second] = duels_[d];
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
    for_each_coefficient(solutions, [&](size_t side, size_t member, size_t, double) {
      vector_of[side][member] = 0;
    });
    Rows support;
    for (size_t side = 0; side < members_.size(); ++side) {
      for (size_t member = 0; member < members_[side].size(); ++member) {
        if (!vector_of[side][member]) continue;
        vector_of[side][member] = support.size();
        support.push_back(members_[side][member]);
        if (separates_classes(settings_.type)) parts.sides.push_back(side);
      }
    }
    parts.vectors = copy_rows(training_.examples.features, support);
    require_memory(static_cast<double>(parts.coefficient_rows() * support.size() * sizeof(double)));
    parts.coefficients.resize(parts.coefficient_rows() * support.size());
    for_each_coefficient(solutions,
                         [&](size_t side, size_t member, size_t other, double coefficient) {
                           parts.coefficients[SvmParts::row_against(side, other) * support.size() +
                                              *vector_of[side][member]] = coefficient;
                         });
    for (const Solution& solution : solutions) parts.biases.push_back(solution.bias);
    if (settings_.probability && settings_.type == SvmType::one_class)
      parts.density_marks = fit_density_marks(training_decisions(Svm(parts)));
    return {std::make_shared<Svm>(std::move(parts)), std::move(support), std::move(solutions)};
  }

  const SvmTraining& training_;
  const SvmSettings& settings_;
  std::vector<size_t> classes_;
  std::vector<Rows> members_;  // of each side
  std::vector<Duel> duels_;

  std::mutex reporting_;
  double total_work_ = 0;
  double done_work_ = 0;
  double fraction_ = 0;
};

}  // namespace

SvmFit train_svm(const SvmTraining& training) { return Tournament(training).train(); }

PairStep watch_iteration(const SvmTraining& training, size_t duel, size_t iteration) {
  return Tournament(training).watch(duel, iteration);
}

}  // namespace workings
