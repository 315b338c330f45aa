#pragma once

#include <array>

#include "pipeline/pipeline.h"

namespace workings {

struct ClassMetrics {
  double accuracy = 0;
  double balanced_accuracy = 0;  // the mean of each class's recall
  std::optional<double> log_loss;
  double f1 = 0;
  // These two are for two classes, if the rows have both.
  std::optional<double> auc;
  std::optional<double> average_precision;
  std::optional<double> baseline_accuracy;
  std::map<std::pair<size_t, size_t>, size_t> confusion;  // (true, predicted) → rows

  std::vector<std::vector<size_t>> confusion_matrix(size_t classes) const;
};

struct RegressionMetrics {
  double r2 = 0;
  double rmse = 0;
  double mae = 0;
  std::optional<double>
      poisson_deviance;  // if the predictions are positive, and no target is negative
  // For a model of a quantile.
  std::optional<double> pinball_loss;
  double fraction_below = 0;  // of the targets, that are at most their predictions
  std::optional<double> baseline_rmse;
  static constexpr std::array<double, 7> quantiles{0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};
  std::array<double, 7> residuals{};  // true − predicted, at those quantiles
};

struct ClusterMetrics {
  double inertia = 0;  // the sum of the squared distances to the nearest centre
  std::vector<size_t> sizes;
  // If the rows have labels: each label's rows in each cluster, and how far the two groupings
  // agree, from about 0 for chance to 1.
  std::map<std::string, std::vector<size_t>> sizes_by_label;
  std::optional<double> adjusted_rand;
};

// Every row counts the same, whatever its weight in training.
struct Metrics {
  size_t rows = 0;
  std::variant<ClassMetrics, RegressionMetrics, ClusterMetrics> figures;
  std::optional<double> baseline;  // the constant answer that the baseline figures are of
  // Whether the model is significantly better than that answer, by a metric that the user chose.
  std::optional<bool> beats_baseline;

  // Empty if these rows cannot tell.
  std::optional<double> find(Metric metric) const;
};

// `truth` has a value for each row of the table; `predictions` one for each of `rows`. Clusters
// have no truth, but may be compared with `labels`.
Metrics measure(const Target& target, const std::vector<double>& truth, const Rows& rows,
                const Predictions& predictions, const Column* labels = nullptr);

// The target's column, if there is one and it holds classes.
const Column* cluster_labels(const Table& table, const ColumnMatch& match, Notes& notes);

// A table made ready to score a model on.
struct TestSet {
  Features features;
  Targets targets;
  const Column* labels = nullptr;  // in the table, for clusters
  std::vector<double> offsets;     // as in Examples
  ColumnMatch match;

  EncodedRows encoded() const { return {features, offsets, &match}; }
};

TestSet make_test_set(const Schema& schema, const Table& table,
                      const std::optional<std::string>& target, Notes& notes);

}  // namespace workings
