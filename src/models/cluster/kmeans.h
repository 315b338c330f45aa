#pragma once

#include "base/function_ref.h"
#include "base/progress.h"
#include "models/model.h"
#include "models/rows.h"

namespace workings {

// A k-means model. A row belongs to the nearest centroid, or in a tie to the first. Its scores are
// its squared distances to the centroids.
class Centroids {
 public:
  Centroids(size_t inputs, std::vector<double> values);

  const std::vector<double>& values() const { return values_; }
  std::span<const double> centroid(size_t cluster) const {
    return {&values_[cluster * inputs_], inputs_};
  }
  size_t inputs() const { return inputs_; }
  size_t outputs() const { return values_.size() / inputs_; }
  bool gives_probabilities() const { return false; }
  std::string weights_hash() const;
  Predictions predict(const Features& features, std::span<const Row> rows) const;

  // Calls `use(row, its squared distance to each centroid)` for every row, from several threads.
  // It passes over the rows for which `is_wanted` is false.
  void for_distances(
      const RowMath& rows, FunctionRef<void(size_t, std::span<const double>)> use,
      FunctionRef<bool(size_t)> is_wanted = [](size_t) { return true; }) const;

 private:
  size_t inputs_;
  std::vector<double> values_;
};

struct KmeansTraining {
  const Examples& examples;
  const Rows& rows;
  size_t clusters = 8;
  size_t starts = 1;
  // Converged means that the centroids' squared shifts sum to at most this fraction of the
  // features' mean variance, as in scikit-learn.
  double tolerance = 1e-4;
  size_t max_iterations = 300;
  const Centroids* start = nullptr;  // initial centroids, instead of k-means++
  uint64_t seed = 0;
  ProgressListener listener;
};

// A record of one iteration of Lloyd's algorithm: each row is assigned to the nearest centroid, and
// each centroid moves to the mean of its rows.
struct KmeansIteration {
  Centroids before;
  std::vector<uint32_t> clusters;  // of each training row
  Centroids after;
  // The rows that were then reassigned to empty clusters, each with its new cluster.
  std::vector<std::pair<size_t, uint32_t>> moved;
};

struct KmeansFit {
  Centroids model;
  double inertia = 0;        // the weighted sum of squared distances to the nearest centroid
  double total_inertia = 0;  // the same for a single centroid at the mean
  size_t iterations = 0;     // of the best start
  bool converged = false;
  std::vector<KmeansIteration> watched;
};

// Runs from several starts and keeps the one of lowest inertia. Its iterations whose numbers,
// counted from 0, are in `watch` are recorded.
KmeansFit fit_kmeans(const KmeansTraining& training, Range watch = {});

}  // namespace workings
