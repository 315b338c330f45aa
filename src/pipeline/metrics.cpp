#include "pipeline/metrics.h"

#include <algorithm>
#include <cmath>

#include "features/out_of_range.h"

#include "features/task.h"

namespace workings {
namespace {

std::optional<double> score_by(Metric metric, const Target& target,
                               const std::vector<double>& truth, const Predictions& predictions) {
  const double score = Scorer(scoring_for(metric, target), truth, predictions).score();
  return std::isnan(score) ? std::nullopt : std::optional(score);
}

ClassMetrics measure_classes(const Target& target, const std::vector<double>& truth,
                             const Predictions& predictions) {
  const auto score = [&](Metric metric) { return score_by(metric, target, truth, predictions); };
  ClassMetrics metrics{.accuracy = score(Metric::accuracy).value_or(0),
                       .balanced_accuracy = score(Metric::balanced_accuracy).value_or(0),
                       .f1 = score(Metric::f1).value_or(0)};
  if (predictions.probabilities.cols() > 0) metrics.log_loss = score(Metric::log_loss);
  if (target.classes.size() == 2 &&
      predictions.probabilities.cols() + predictions.scores.cols() > 0) {
    metrics.auc = score(Metric::auc);
    metrics.average_precision = score(Metric::average_precision);
  }
  for (size_t r = 0; r < truth.size(); ++r) {
    if (truth[r] != unknown_class)
      ++metrics
            .confusion[{static_cast<size_t>(truth[r]), static_cast<size_t>(predictions.values[r])}];
  }
  if (target.baseline) {
    metrics.baseline_accuracy = static_cast<double>(std::ranges::count(truth, *target.baseline)) /
                                static_cast<double>(truth.size());
  }
  return metrics;
}

RegressionMetrics measure_values(const Target& target, const std::vector<double>& truth,
                                 const Predictions& predictions) {
  const auto rows = static_cast<double>(truth.size());
  RegressionMetrics metrics;
  Moments spread;
  std::vector<double> residuals(truth.size());
  double squares = 0;
  for (size_t r = 0; r < truth.size(); ++r) {
    spread.add(truth[r]);
    residuals[r] = truth[r] - predictions.values[r];
    squares += residuals[r] * residuals[r];
    metrics.mae += std::abs(residuals[r]) / rows;
  }
  metrics.rmse = std::sqrt(squares / rows);
  if (spread.is_constant()) {
    metrics.r2 = squares == 0 ? 1 : 0;
  } else {
    metrics.r2 = 1 - std::pow(metrics.rmse / spread.deviation(), 2);
  }
  if (target.baseline) {
    metrics.baseline_rmse = std::hypot(spread.deviation(), spread.mean() - *target.baseline);
  }
  if (spread.lowest() >= 0 && std::ranges::min(predictions.values) > 0)
    metrics.poisson_deviance = score_by(Metric::poisson_deviance, target, truth, predictions);
  if (target.quantile) {
    metrics.pinball_loss = score_by(Metric::pinball_loss, target, truth, predictions);
    metrics.fraction_below =
        static_cast<double>(std::ranges::count_if(residuals, [](double own) { return own <= 0; })) /
        rows;
  }
  std::ranges::sort(residuals);
  for (size_t q = 0; q < metrics.residuals.size(); ++q) {
    metrics.residuals[q] = residuals[std::lround(RegressionMetrics::quantiles[q] * (rows - 1))];
  }
  return metrics;
}

// Of the pairs of rows that either grouping puts together, how many more than by chance both do.
double adjusted_rand(const std::map<std::string, std::vector<size_t>>& table) {
  const auto pairs = [](size_t n) {
    return static_cast<double>(n) * (static_cast<double>(n) - 1) / 2;
  };
  std::vector<size_t> sizes(table.begin()->second.size());
  double both = 0;
  double by_label = 0;
  double by_cluster = 0;
  for (const auto& [label, counts] : table) {
    by_label += pairs(std::reduce(counts.begin(), counts.end()));
    for (const size_t count : counts) both += pairs(count);
    std::ranges::transform(sizes, counts, sizes.begin(), std::plus());
  }
  for (const size_t size : sizes) by_cluster += pairs(size);
  if (both == by_label && both == by_cluster) return 1;
  const double chance = by_label * by_cluster / pairs(std::reduce(sizes.begin(), sizes.end()));
  return (both - chance) / ((by_label + by_cluster) / 2 - chance);
}

ClusterMetrics measure_clusters(const Rows& rows, const Predictions& predictions,
                                const Column* labels) {
  ClusterMetrics metrics{.sizes = std::vector<size_t>(predictions.scores.cols())};
  for (size_t r = 0; r < rows.size(); ++r) {
    const auto cluster = static_cast<size_t>(predictions.values[r]);
    metrics.inertia += predictions.scores(r, cluster);
    ++metrics.sizes[cluster];
    if (labels == nullptr || labels->is_missing(rows[r])) continue;
    ++metrics.sizes_by_label.try_emplace(labels->text(rows[r]), metrics.sizes.size())
          .first->second[cluster];
  }
  if (!metrics.sizes_by_label.empty())
    metrics.adjusted_rand = adjusted_rand(metrics.sizes_by_label);
  return metrics;
}

}  // namespace

std::vector<std::vector<size_t>> ClassMetrics::confusion_matrix(size_t classes) const {
  std::vector matrix(classes, std::vector<size_t>(classes));
  for (const auto& [cell, count] : confusion) matrix[cell.first][cell.second] = count;
  return matrix;
}

std::optional<double> Metrics::find(Metric metric) const {
  // In the order of the enumeration.
  std::array<std::optional<double>, names_of(Metric{}).size()> all;
  if (const auto* own = std::get_if<ClassMetrics>(&figures))
    all = {own->log_loss,          own->auc, own->average_precision, own->accuracy,
           own->balanced_accuracy, own->f1};
  if (const auto* own = std::get_if<RegressionMetrics>(&figures)) {
    std::ranges::copy(
        std::array<std::optional<double>, 5>{own->rmse, own->mae, own->r2, own->poisson_deviance,
                                             own->pinball_loss},
        &all[static_cast<size_t>(Metric::rmse)]);
  }
  return all[static_cast<size_t>(metric)];
}

Metrics measure(const Target& target, const std::vector<double>& truth, const Rows& rows,
                const Predictions& predictions, const Column* labels) {
  if (target.task == Task::clustering)
    return {rows.size(), measure_clusters(rows, predictions, labels)};
  std::vector<double> picked;
  for (const Row row : rows) picked.push_back(truth[row]);
  if (target.task == Task::regression)
    return {rows.size(), measure_values(target, picked, predictions), target.baseline};
  return {rows.size(), measure_classes(target, picked, predictions), target.baseline};
}

const Column* cluster_labels(const Table& table, const ColumnMatch& match, Notes& notes) {
  if (!match.target) return nullptr;
  const Column& column = table.columns[*match.target];
  if (guess_task(table, *match.target).task == Task::classification) return &column;
  notes.emplace_back(
      NoteCode::scoring,
      tr("{0} holds quantities and not labels, so the clusters are not compared with it",
         table.title(*match.target)));
  return nullptr;
}

TestSet make_test_set(const Schema& schema, const Table& table,
                      const std::optional<std::string>& target, Notes& notes) {
  const ColumnMatch match = match_columns(schema, table, target);
  note_out_of_range(schema, table, match, notes);
  if (schema.target.task == Task::clustering) {
    return {encode(schema, table, match, notes), Targets{{}, all_rows(table.rows)},
            cluster_labels(table, match, notes)};
  }
  if (!match.target) {
    throw error_at(
        {table.file},
        table.has_images()
            ? tr("the images need their labels: pass --labels, or --test-labels with --test")
            : tr("there is no target column to score against; pass --target"));
  }
  Targets targets = read_targets(schema.target, table, *match.target, notes);
  return {encode(schema, table, match, notes, table.communicator->shard()), std::move(targets),
          nullptr, trend_offsets(schema, table, match), match};
}

}  // namespace workings
