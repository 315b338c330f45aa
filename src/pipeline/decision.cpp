#include "pipeline/decision.h"

#include <algorithm>

#include "models/lbfgs.h"
#include "models/softmax.h"

namespace workings {
namespace {

struct FittedCalibration {
  Calibration calibration;
  double loss = HUGE_VAL;
};

// The mean cross-entropy of calibrated predictions. As Platt advises, the targets stop short of 0
// and 1, so that the slope stays finite where the model makes no mistakes.
class CalibrationLoss {
 public:
  CalibrationLoss(const HeldOut& held_out, size_t classes, double smoothing)
      : classes_(classes), smoothing_(smoothing) {
    constexpr size_t max_cells = 40'000;
    const auto& [truth, weights, predictions] = held_out;
    Rows rows = all_rows(truth.size());
    std::erase_if(rows, [&](Row r) { return weights[r] == 0; });
    rows = spaced_rows(rows, std::max<size_t>(500, max_cells / classes));
    double total = 0;
    for (const Row r : rows) total += weights[r];
    z_.resize(rows.size() * classes);
    for (const Row r : rows) {
      Calibration{.smoothing = smoothing}.logits(predictions, r,
                                                 {&z_[labels_.size() * classes], classes});
      labels_.push_back(static_cast<size_t>(truth[r]));
      shares_.push_back(weights[r] / total);
    }
  }

  double rows() const { return static_cast<double>(labels_.size()); }

  // The point is the logarithm of the slope, and the bias.
  double operator()(const Lbfgs::Vector& point, Lbfgs::Vector& gradient) const {
    const double slope = std::exp(point[0]);
    const double doubt = 1 / (rows() + 2);
    std::vector<double> logits(classes_);
    std::vector<double> probabilities(classes_);
    double loss = 0;
    gradient = {0, 0};
    for (size_t r = 0; r < labels_.size(); ++r) {
      const double* z = &z_[r * classes_];
      for (size_t c = 0; c < classes_; ++c) logits[c] = slope * z[c] + (c == 1 ? point[1] : 0);
      softmax(logits, probabilities);
      const size_t top = std::ranges::max_element(logits) - logits.begin();
      loss += shares_[r] * (logits[top] - std::log(probabilities[top]));
      for (size_t c = 0; c < classes_; ++c) {
        const double y = c == labels_[r] ? 1 - doubt : doubt / static_cast<double>(classes_ - 1);
        loss -= shares_[r] * y * logits[c];
        gradient[0] += (probabilities[c] - y) * slope * z[c] * shares_[r];
        if (c == 1 && classes_ == 2) gradient[1] += (probabilities[c] - y) * shares_[r];
      }
    }
    return loss;
  }

  FittedCalibration minimize(bool are_scores) const {
    constexpr size_t max_iterations = 30;
    // Scores can be of any size.
    const double deviation = Moments::of(z_).scaling(Scale::zscore).spread;
    Lbfgs lbfgs({are_scores ? -std::log(deviation) : 0, 0}, *this);
    for (size_t i = 0; i < max_iterations && lbfgs.gradient_norm() > 1e-5 && lbfgs.step(*this);)
      ++i;
    return {{std::exp(lbfgs.point()[0]), lbfgs.point()[1], smoothing_}, lbfgs.value()};
  }

 private:
  size_t classes_;
  double smoothing_;
  std::vector<double> z_;
  std::vector<size_t> labels_;
  std::vector<double> shares_;  // of the total weight
};

// Empty if the model's own probabilities are about as good.
std::optional<Calibration> fit_calibration(const HeldOut& held_out, size_t classes) {
  if (held_out.predictions.probabilities.cols() == 0)
    return CalibrationLoss(held_out, classes, 0).minimize(true).calibration;
  FittedCalibration best;
  for (const double smoothing : {1e-6, 1e-4, 1e-3, 1e-2, 5e-2}) {
    const FittedCalibration own = CalibrationLoss(held_out, classes, smoothing).minimize(false);
    if (own.loss < best.loss) best = own;
  }
  const CalibrationLoss plain(held_out, classes, 1e-15);
  Lbfgs::Vector unused(2);
  constexpr double parameters = 3;  // Akaike's criterion charges 1 for each
  if (plain.rows() * (plain({0, 0}, unused) - best.loss) <= parameters) return std::nullopt;
  return best.calibration;
}

// Tries the gap between each two neighbouring probabilities.
double best_threshold(Metric metric, size_t positive, const HeldOut& held_out) {
  const auto& [truth, weights, predictions] = held_out;
  const Matrix& probabilities = predictions.probabilities;
  Rows order = all_rows(truth.size());
  std::ranges::sort(order, std::greater{}, [&](Row r) { return probabilities(r, positive); });
  double positives = 0;
  double negatives = 0;
  for (const Row r : order)
    (truth[r] == static_cast<double>(positive) ? positives : negatives) += weights[r];
  const auto score = [&](double found, double false_alarms) {
    if (metric == Metric::f1) return 2 * found / (positives + found + false_alarms);
    if (metric == Metric::accuracy) return found - false_alarms;
    return found / positives - false_alarms / negatives;
  };
  double best = std::midpoint(1.0, static_cast<double>(probabilities(order[0], positive)));
  double best_score = 0;
  double found = 0;
  double false_alarms = 0;
  for (size_t at = 0; at < order.size(); ++at) {
    (truth[order[at]] == static_cast<double>(positive) ? found : false_alarms) +=
        weights[order[at]];
    const double own = probabilities(order[at], positive);
    const double next = at + 1 < order.size() ? probabilities(order[at + 1], positive) : 0;
    const double own_score = score(found, false_alarms);
    if (next == own || !(own_score > best_score)) continue;
    best_score = own_score;
    best = std::midpoint(own, next);
  }
  return best;
}

}  // namespace

void Calibration::logits(const Predictions& own, size_t row, std::span<double> logits) const {
  for (size_t c = 0; c < logits.size(); ++c) {
    double z = 0;
    if (own.probabilities.cols() > 0) {
      z = std::log(own.probabilities(row, c) + smoothing);
    } else if (own.scores.cols() > 1 || c == 1) {  // a single score is the second class's
      z = own.scores(row, own.scores.cols() > 1 ? c : 0);
    }
    logits[c] = slope * z + (c == 1 ? bias : 0);
  }
}

void Decision::apply(const Target& target, Predictions& predictions) const {
  if (is_plain()) return;
  const size_t classes = target.classes.size();
  std::vector<double> values(classes);
  if (calibration) {
    Matrix calibrated(predictions.values.size(), classes);
    std::vector<double> logits(classes);
    for (size_t r = 0; r < calibrated.rows(); ++r) {
      calibration->logits(predictions, r, logits);
      softmax(logits, values);
      std::ranges::copy(values, calibrated.view().row(r));
    }
    predictions.probabilities = std::move(calibrated);
  }
  for (size_t r = 0; r < predictions.values.size(); ++r) {
    const float* p = predictions.probabilities.view().row(r);
    for (size_t c = 0; c < classes; ++c) values[c] = priors.empty() ? p[c] : p[c] / priors[c];
    size_t answer = std::ranges::max_element(values) - values.begin();
    if (threshold)
      answer = p[target.positive] >= static_cast<float>(*threshold) ? target.positive
                                                                    : 1 - target.positive;
    predictions.values[r] = static_cast<double>(answer);
  }
}

Decision decision_for(const TrainOptions& options, const TrainingSet& set, const Model& model) {
  Decision decision;
  if (options.threshold && std::holds_alternative<double>(*options.threshold))
    decision.threshold = std::get<double>(*options.threshold);
  const bool has_probabilities = model.gives_probabilities() || options.calibrate;
  if (!options.class_weight || options.columns.textbook || !has_probabilities) return decision;
  // The priors must count the rows as the probabilities did.
  const bool counts_weights = options.traits().learns_probabilities || options.calibrate;
  decision.priors.resize(set.examples.classes);
  double total = 0;
  for (const Row row : set.rows.train) {
    const double weight = counts_weights ? set.given_weight(row) : 1;
    decision.priors[static_cast<size_t>(set.truth[row])] += weight;
    total += weight;
  }
  // A class with no training rows must not win by a division by 0.
  for (double& prior : decision.priors) prior = prior > 0 ? prior / total : 1;
  return decision;
}

void fit_decision(Decision& decision, const TrainOptions& options, const Target& target,
                  const HeldOut& held_out) {
  const Predictions& predictions = held_out.predictions;
  if (options.calibrate || (options.threshold && predictions.probabilities.cols() == 0))
    decision.calibration = fit_calibration(held_out, target.classes.size());
  const Metric* metric = options.threshold ? std::get_if<Metric>(&*options.threshold) : nullptr;
  if (metric == nullptr) return;
  Predictions calibrated = predictions;
  Decision{decision.calibration}.apply(target, calibrated);
  decision.threshold =
      best_threshold(*metric, target.positive, {held_out.truth, held_out.weights, calibrated});
}

}  // namespace workings
