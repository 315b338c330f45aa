#include "models/cluster/kmeans.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "base/parallel.h"
#include "base/random.h"

namespace workings {
namespace {

class Lloyd {
 public:
  explicit Lloyd(const KmeansTraining& training)
      : training_(training),
        rows_(training.examples.features, training.rows),
        clusters_(rows_.size()),
        distances_(rows_.size()),
        margins_(rows_.size()) {
    rows_.remember_squared_norms();
    // Generously more than the rounding error of a row's distances.
    for (size_t r = 0; r < rows_.size(); ++r)
      roundings_.push_back(1e-6 * std::sqrt(rows_.squared_norm(r)));
    for (const Row row : training.rows) weights_.push_back(training.examples.weight(row));
    const Centroids origin(rows_.width(), std::vector<double>(rows_.width()));
    total_inertia_ = assign(means(origin));
  }

  // Greedy k-means++. For each centroid, a few rows are drawn with probability proportional to
  // D(x)², the squared distance to the nearest centroid so far. The one that gives the lowest
  // inertia wins.
  Centroids kmeans_plus_plus(Random random) const {
    const size_t trials = 2 + static_cast<size_t>(std::log(training_.clusters));
    std::vector<double> values;
    std::vector<double> nearest(rows_.size(), HUGE_VAL);
    std::vector<double> probabilities = weights_;
    for (size_t c = 0; c < training_.clusters; ++c) {
      const Centroids drawn = draw_rows(probabilities, c == 0 ? 1 : trials, random);
      std::vector tried(drawn.outputs(), nearest);
      drawn.for_distances(rows_, [&](size_t r, std::span<const double> own) {
        for (size_t t = 0; t < own.size(); ++t) tried[t][r] = std::min(nearest[r], own[t]);
      });
      const auto best =
          std::ranges::min_element(tried, {}, [&](const auto& own) { return weighted_sum(own); });
      std::ranges::copy(drawn.centroid(best - tried.begin()), std::back_inserter(values));
      nearest = *best;
      std::ranges::transform(nearest, weights_, probabilities.begin(), std::multiplies());
    }
    return {rows_.width(), values};
  }

  KmeansFit run(const Centroids& start, Range watch, FunctionRef<void()> tick) {
    const double max_shift = training_.tolerance * total_inertia_ /
                             std::reduce(weights_.begin(), weights_.end()) /
                             static_cast<double>(rows_.width());
    KmeansFit fit{.model = start, .total_inertia = total_inertia_};
    std::vector<double> moves(start.outputs(), HUGE_VAL);
    while (!fit.converged && fit.iterations < training_.max_iterations) {
      tick();
      reassign(fit.model, moves);
      KmeansIteration iteration{fit.model, clusters_, fit.model, fill_empty_clusters(fit.model)};
      fit.model = iteration.after = means(iteration.before);
      double shift = 0;
      std::ranges::fill(moves, 0);
      for (size_t i = 0; i < start.values().size(); ++i) {
        const double square = std::pow(fit.model.values()[i] - iteration.before.values()[i], 2);
        shift += square;
        moves[i / rows_.width()] += square;
      }
      for (double& move : moves) move = std::sqrt(move);
      fit.converged = shift <= max_shift;
      if (fit.iterations >= watch.begin && fit.iterations < watch.end)
        fit.watched.push_back(std::move(iteration));
      ++fit.iterations;
    }
    fit.inertia = assign(fit.model);
    return fit;
  }

 private:
  double weighted_sum(const std::vector<double>& values) const {
    return kernels::dot(values.data(), weights_.data(), values.size());
  }

  Centroids draw_rows(std::vector<double> probabilities, size_t count, Random& random) const {
    std::partial_sum(probabilities.begin(), probabilities.end(), probabilities.begin());
    std::vector<double> values(count * rows_.width());
    for (size_t c = 0; c < count; ++c) {
      const size_t row =
          std::ranges::upper_bound(probabilities, random.uniform() * probabilities.back()) -
          probabilities.begin();
      // If all the probabilities are 0, every row is already a centroid, and any row will do.
      rows_.add(&values[c * rows_.width()], 1, row < rows_.size() ? row : 0);
    }
    return {rows_.width(), values};
  }

  void take_nearest(size_t row, std::span<const double> distances) {
    double nearest = HUGE_VAL;
    double second = HUGE_VAL;
    for (const double own : distances) {
      second = std::min(second, std::max(nearest, own));
      nearest = std::min(nearest, own);
    }
    const size_t cluster = std::ranges::find(distances, nearest) - distances.begin();
    clusters_[row] = cluster < distances.size() ? cluster : 0;
    distances_[row] = weights_[row] > 0 ? distances[clusters_[row]] : 0;
    margins_[row] = std::sqrt(second) * (1 - 1e-6) - std::sqrt(nearest) - roundings_[row];
  }

  // The assignment step. Returns the inertia.
  double assign(const Centroids& centroids) {
    centroids.for_distances(rows_,
                            [&](size_t r, std::span<const double> own) { take_nearest(r, own); });
    return weighted_sum(distances_);
  }

  // The same assignment, after each centroid has moved this far. By the triangle inequality, a row
  // keeps its cluster until the moves have used up its margin (Hamerly, 2010). The distances of
  // such rows are left stale.
  void reassign(const Centroids& centroids, const std::vector<double>& moves) {
    const double longest = std::ranges::max(moves);
    centroids.for_distances(
        rows_, [&](size_t r, std::span<const double> own) { take_nearest(r, own); },
        [&](size_t r) { return !((margins_[r] -= moves[clusters_[r]] + longest) > 0); });
  }

  // An empty cluster takes the row that is farthest from its centroid.
  std::vector<std::pair<size_t, uint32_t>> fill_empty_clusters(const Centroids& centroids) {
    std::vector<bool> used(training_.clusters);
    for (size_t r = 0; r < rows_.size(); ++r) {
      if (weights_[r] > 0) used[clusters_[r]] = true;
    }
    if (std::ranges::count(used, false) > 0) assign(centroids);
    std::vector<std::pair<size_t, uint32_t>> moved;
    for (uint32_t c = 0; c < used.size(); ++c) {
      if (used[c]) continue;
      const size_t farthest = std::ranges::max_element(distances_) - distances_.begin();
      if (distances_[farthest] == 0) break;
      distances_[farthest] = 0;
      clusters_[farthest] = c;
      margins_[farthest] = 0;
      moved.emplace_back(farthest, c);
    }
    return moved;
  }

  // The update step. A cluster with no rows keeps its centroid.
  Centroids means(const Centroids& before) const {
    const size_t width = rows_.width();
    std::vector<double> sums(before.values().size());
    std::vector<double> totals(before.outputs());
    for (size_t r = 0; r < rows_.size(); ++r) {
      rows_.add(&sums[clusters_[r] * width], weights_[r], r);
      totals[clusters_[r]] += weights_[r];
    }
    for (size_t i = 0; i < sums.size(); ++i)
      sums[i] = totals[i / width] > 0 ? sums[i] / totals[i / width] : before.values()[i];
    return {width, sums};
  }

  const KmeansTraining& training_;
  RowMath rows_;
  std::vector<double> weights_;
  std::vector<uint32_t> clusters_;
  std::vector<double> distances_;  // squared, from each row to its centroid
  std::vector<double> margins_;  // every other centroid is at least this much farther from the row
  std::vector<double> roundings_;
  double total_inertia_ = 0;
};

}  // namespace

KmeansFit fit_kmeans(const KmeansTraining& training, Range watch) {
  const Lloyd unstarted(training);
  std::vector<std::optional<Lloyd>> workers(thread_count());
  std::mutex sharing;
  std::optional<KmeansFit> best;
  size_t best_start = 0;
  size_t finished = 0;
  const auto report = [&] {
    if (!training.listener) return;
    const std::scoped_lock lock(sharing);
    training.listener(
        {.fraction = static_cast<double>(finished) / static_cast<double>(training.starts)});
  };
  try {
    parallel_queue(training.starts, [&](size_t start, size_t worker) {
      Lloyd& lloyd = workers[worker] ? *workers[worker] : workers[worker].emplace(unstarted);
      const Centroids first =
          training.start != nullptr
              ? *training.start
              : lloyd.kmeans_plus_plus(Random(training.seed, Stream::centroids, start));
      KmeansFit fit = lloyd.run(first, watch, report);
      const std::scoped_lock lock(sharing);
      ++finished;
      if (best && !(std::pair(fit.inertia, start) < std::pair(best->inertia, best_start))) return;
      best = std::move(fit);
      best_start = start;
    });
  } catch (const Interrupted&) {
    if (!best) throw;
  }
  return std::move(best.value());
}

}  // namespace workings
