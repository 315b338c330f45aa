#pragma once

#include "base/function_ref.h"
#include "base/progress.h"
#include "models/model.h"
#include "models/rows.h"

namespace workings {

// A row belongs to the nearest centre; of equals, the first. Its scores are its squared distances.
class Centres final : public Model {
 public:
  Centres(size_t inputs, std::vector<double> values);

  const std::vector<double>& values() const { return values_; }
  std::span<const double> centre(size_t cluster) const {
    return {&values_[cluster * inputs_], inputs_};
  }
  size_t inputs() const override { return inputs_; }
  size_t outputs() const override { return values_.size() / inputs_; }
  bool gives_probabilities() const override { return false; }
  std::string weights_hash() const override;
  Predictions predict(const Features& features, std::span<const Row> rows) const override;

  // Calls `use(row, its squared distance to each centre)` for every row, from several threads.
  void measure(const RowMath& rows, FunctionRef<void(size_t, std::span<const double>)> use) const;

 private:
  size_t inputs_;
  std::vector<double> values_;
};

struct KmeansTraining {
  const Examples& examples;
  const Rows& rows;
  size_t clusters = 8;
  size_t starts = 1;
  // It has converged when the centres' squared moves add up to this share of a feature's variance.
  double tolerance = 1e-4;
  size_t most_iterations = 300;
  const Centres* start = nullptr;  // in place of k-means++
  uint64_t seed = 0;
  ProgressListener listener;
};

// One of Lloyd's iterations: each row joins the nearest centre, which moves to their mean.
struct KmeansIteration {
  Centres before;
  std::vector<uint32_t> clusters;  // of each training row
  Centres after;
  // Rows that were then taken from their cluster, to give an empty one a member.
  std::vector<std::pair<size_t, uint32_t>> moved;
};

struct KmeansFit {
  Centres model;
  double inertia = 0;        // the weighted sum of squared distances to the nearest centre
  double total_inertia = 0;  // and to the mean
  size_t iterations = 0;     // of the best start
  bool converged = false;
  std::vector<KmeansIteration> watched;
};

// `watch` counts the best start's iterations from 0.
KmeansFit fit_kmeans(const KmeansTraining& training, Range watch = {});

}  // namespace workings
