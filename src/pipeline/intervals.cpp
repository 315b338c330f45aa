#include "pipeline/intervals.h"

#include <algorithm>

#include "kernels/maths/regression_loss.h"
#include "models/rows.h"
#include "models/trees/boosting.h"

namespace workings {
namespace {

constexpr size_t min_rows = 4;
constexpr size_t min_rows_for_error_model = 60;
constexpr size_t max_rows = 6000;
constexpr size_t max_features = 100;
constexpr size_t max_scores = 400;

// Each row's prediction, followed by its first `width` − 1 features. A category counts as its
// number.
RawFeatures error_inputs(const Features* features, const Rows& rows,
                         std::span<const double> predicted, size_t width) {
  RawFeatures inputs{std::vector<size_t>(width)};
  const auto end = std::back_inserter(inputs.values);
  std::vector<double> scratch;
  for (size_t r = 0; r < rows.size(); ++r) {
    inputs.values.push_back(predicted[r]);
    if (width == 1) continue;
    if (is_raw(*features)) {
      std::copy_n(raw_row(*features, rows[r], scratch), width - 1, end);
    } else {
      std::ranges::copy(dense_row(*features, rows[r]), end);
    }
  }
  return inputs;
}

// A few small trees on the gamma loss, which suits a positive target whose spread grows with it.
TreeEnsemble fit_error_model(const Examples& errors, const Rows& rows) {
  BoostingTraining training{
      errors,
      rows,
      {.leaves = 4, .min_leaf = std::max<size_t>(15, rows.size() / 50), .l2 = 5, .rate = 0.15},
      25};
  training.loss = Loss::gamma;
  return TreeEnsemble(fit_boosting(training).parts);
}

// ln σ for each row, from a model that was fitted to the other folds.
std::vector<double> cross_validated_log_errors(const Examples& errors) {
  std::vector<double> logs(errors.targets.size());
  for (const Split& split :
       k_fold_splits(all_rows(logs.size()), RowLabels::of(errors), 3, Random(0, Stream::folds))) {
    const Predictions own =
        fit_error_model(errors, split.train).predict(errors.features, split.held_out);
    for (size_t r = 0; r < own.values.size(); ++r) logs[split.held_out[r]] = own.values[r];
  }
  return logs;
}

double gamma_loss(const std::vector<double>& logs, const std::vector<double>& errors) {
  double sum = 0;
  for (size_t r = 0; r < logs.size(); ++r)
    sum += kernels::regression_loss(Loss::gamma, logs[r], errors[r]).value;
  return sum;
}

}  // namespace

double Intervals::quantile(double coverage) const {
  // The margin keeps a rounding error in the product from asking for one more row.
  const auto rank_among = [&](size_t count) {
    return std::max<size_t>(
        1, static_cast<size_t>(std::ceil(static_cast<double>(count) * coverage - 1e-9)));
  };
  if (rank_among(rows + 1) > rows) {
    throw UsageError(
        tr("an interval of {0} needs {1} held-out rows, and this model had {2}. Train "
           "it with --cv, which holds every row out in turn",
           coverage, static_cast<size_t>(std::ceil(coverage / (1 - coverage) - 1e-6)), rows));
  }
  return scores[rank_among(scores.size() == rows ? rows + 1 : scores.size()) - 1];
}

std::vector<double> Intervals::expected_errors(const Features& features, const Rows& own_rows,
                                               std::span<const double> predicted) const {
  std::vector<double> errors(own_rows.size(), 1);
  if (!error_model) return errors;
  const Features inputs = error_inputs(&features, own_rows, predicted, error_model->inputs());
  errors = error_model->predict(inputs, all_rows(own_rows.size())).values;
  for (double& error : errors) error = std::exp(error);
  return errors;
}

std::optional<Intervals> fit_intervals(const HeldOutValues& held_out,
                                       const std::vector<double>& truth, const Features* features) {
  Rows rows;
  std::vector<double> predicted;
  std::vector<double> sizes;
  for (const Row r : spaced_rows(all_rows(held_out.rows.size()), max_rows)) {
    rows.push_back(held_out.rows[r]);
    predicted.push_back(held_out.predicted[r]);
    sizes.push_back(std::abs(truth[rows.back()] - predicted.back()));
  }
  const double mean =
      std::accumulate(sizes.begin(), sizes.end(), 0.0) / static_cast<double>(rows.size());
  if (rows.size() < min_rows || !std::isfinite(mean)) return std::nullopt;

  // The error model must earn its place against a constant, on rows that it has not seen.
  Intervals intervals{.rows = rows.size()};
  std::vector<double> logs(rows.size());
  std::vector<size_t> widths;
  if (rows.size() >= min_rows_for_error_model && mean > 0) widths.push_back(1);
  if (!widths.empty() && features != nullptr && feature_count(*features) <= max_features)
    widths.push_back(1 + feature_count(*features));
  Examples errors{.task = Task::regression};
  for (const double size : sizes) errors.targets.push_back(size / mean + 0.1);
  double best_loss = gamma_loss(std::vector(rows.size(), std::log(1.1)), errors.targets);
  size_t best_width = 0;
  for (const size_t width : widths) {
    errors.features = error_inputs(features, rows, predicted, width);
    std::vector<double> own = cross_validated_log_errors(errors);
    if (const double loss = gamma_loss(own, errors.targets); loss < best_loss) {
      best_loss = loss;
      best_width = width;
      logs = std::move(own);
    }
  }
  if (best_width > 0) {
    errors.features = error_inputs(features, rows, predicted, best_width);
    intervals.error_model =
        std::make_shared<TreeEnsemble>(fit_error_model(errors, all_rows(rows.size())));
  }

  for (size_t r = 0; r < rows.size(); ++r) sizes[r] /= std::exp(logs[r]);
  std::ranges::sort(sizes);
  if (sizes.size() <= max_scores) intervals.scores = sizes;
  for (size_t s = 1; s <= max_scores && sizes.size() > max_scores; ++s)
    intervals.scores.push_back(
        sizes[std::min(sizes.size(), divide_up(s * (sizes.size() + 1), max_scores)) - 1]);
  return intervals;
}

}  // namespace workings
