#include "models/metric.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/maths/regression_loss.h"

namespace workings {
namespace {

constexpr double min_mean = 1e-15;  // of a probability or a count, so that its logarithm is finite

double variance_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / count;
}

double row_term(Scoring scoring, double truth, const Predictions& predictions, size_t r) {
  const double value = predictions.values[r];
  switch (scoring.metric) {
    case Metric::log_loss:
      return -std::log(std::max<double>(
          min_mean, truth < 0 ? 0 : predictions.probabilities(r, static_cast<size_t>(truth))));
    case Metric::accuracy: return value == truth ? 1 : 0;
    case Metric::rmse:
    case Metric::r2: return (value - truth) * (value - truth);
    case Metric::mae: return std::abs(value - truth);
    case Metric::poisson_deviance:
      return 2 * kernels::regression_loss(Loss::poisson, std::log(std::max(min_mean, value)), truth)
                     .value;
    case Metric::pinball_loss:
      return kernels::regression_loss({Loss::quantile, scoring.quantile}, value, truth).value;
    default: return value;
  }
}

}  // namespace

Text describe_metric(Metric metric) {
  const std::array<Text, 11> names{tr("log loss"),
                                   "AUC",
                                   tr("average precision"),
                                   tr("accuracy"),
                                   tr("balanced accuracy"),
                                   "F1",
                                   "RMSE",
                                   "MAE",
                                   "R²",
                                   tr("Poisson deviance"),
                                   tr("pinball loss")};
  return names[static_cast<size_t>(metric)];
}

std::vector<double> strengths_of(const Predictions& predictions, size_t positive) {
  const bool has_probabilities = predictions.probabilities.cols() > 0;
  const Matrix& from = has_probabilities ? predictions.probabilities : predictions.scores;
  std::vector<double> strengths(predictions.values.size());
  for (size_t r = 0; r < strengths.size(); ++r) {
    if (from.cols() == 1) {
      strengths[r] = positive == 1 ? from(r, 0) : -from(r, 0);
    } else {
      // Odds tell rows apart whose probabilities have all rounded to 1.
      const double own = from(r, positive);
      strengths[r] = has_probabilities ? own / from(r, 1 - positive) : own - from(r, 1 - positive);
    }
  }
  return strengths;
}

Scorer::Scorer(Scoring scoring, std::vector<double> truth, const Predictions& predictions)
    : scoring_(scoring), truth_(std::move(truth)) {
  if (is_about_ranking(scoring.metric)) {
    values_ = strengths_of(predictions, scoring.positive);
    order_ = all_rows(values_.size());
    std::ranges::sort(order_, std::greater{}, [&](Row r) { return values_[r]; });
    return;
  }
  for (size_t r = 0; r < truth_.size(); ++r)
    values_.push_back(row_term(scoring, truth_[r], predictions, r));
  if (scoring.metric != Metric::r2) return;
  const double variance = variance_of(truth_);
  for (double& square : values_) square = 1 - square / (variance > 0 ? variance : 1);
}

double Scorer::score(FunctionRef<bool(size_t)> counts) const {
  const Metric metric = scoring_.metric;
  if (is_about_ranking(metric)) return score_ranking(counts);
  if (metric == Metric::balanced_accuracy || metric == Metric::f1) return score_classes(counts);
  return metric == Metric::rmse ? std::sqrt(mean_term(counts)) : mean_term(counts);
}

double Scorer::mean_term(FunctionRef<bool(size_t)> counts) const {
  double sum = 0;
  double rows = 0;
  for (size_t r = 0; r < values_.size(); ++r) {
    if (!counts(r)) continue;
    sum += values_[r];
    ++rows;
  }
  return sum / rows;
}

// Lowers the threshold past each distinct strength. The AUC adds up trapezoids under the ROC curve,
// and the average precision adds up each gain in recall times the precision there.
double Scorer::score_ranking(FunctionRef<bool(size_t)> counts) const {
  double area = 0;
  double positives = 0;
  double negatives = 0;
  for (size_t at = 0; at < order_.size();) {
    double new_positives = 0;
    double new_negatives = 0;
    const size_t first = at;
    do {
      if (counts(order_[at]))
        ++(truth_[order_[at]] == static_cast<double>(scoring_.positive) ? new_positives
                                                                        : new_negatives);
    } while (++at < order_.size() && values_[order_[at]] == values_[order_[first]]);
    positives += new_positives;
    negatives += new_negatives;
    if (scoring_.metric == Metric::auc) {
      area += new_negatives * (positives - new_positives / 2);
    } else if (new_positives > 0) {
      area += new_positives * positives / (positives + negatives);
    }
  }
  if (positives == 0 || negatives == 0) return NAN;
  return area / (scoring_.metric == Metric::auc ? positives * negatives : positives);
}

double Scorer::score_classes(FunctionRef<bool(size_t)> counts) const {
  struct Tally {
    double rows = 0;
    double predicted = 0;
    double right = 0;
  };
  std::vector<Tally> tallies(scoring_.classes + 1);  // the last is for labels that the model lacks
  for (size_t r = 0; r < truth_.size(); ++r) {
    if (!counts(r)) continue;
    Tally& own = truth_[r] < 0 ? tallies.back() : tallies[static_cast<size_t>(truth_[r])];
    ++own.rows;
    own.right += truth_[r] == values_[r] ? 1 : 0;
    ++tallies[static_cast<size_t>(values_[r])].predicted;
  }
  const bool is_f1 = scoring_.metric == Metric::f1;
  if (is_f1 && scoring_.classes == 2) tallies = {tallies[scoring_.positive]};
  double sum = 0;
  double classes = 0;
  for (const auto& [rows, predicted, right] : tallies) {
    const double whole = is_f1 ? (rows + predicted) / 2 : rows;
    if (whole == 0) continue;
    sum += right / whole;
    ++classes;
  }
  return sum / classes;
}

}  // namespace workings
