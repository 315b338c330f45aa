#pragma once

#include "families/model.h"
#include "families/options.h"

// From a classifier's output to its final probabilities and its answer.
namespace workings {

// Temperature scaling, which with two classes has a bias too, and is then Platt scaling:
//   probabilities = softmax(slope × z + bias for the second class)
// z is ln(p + smoothing) for a model with its own probabilities p, and else the model's scores.
struct Calibration {
  double slope = 1;
  double bias = 0;
  double smoothing = 0;  // lets a class recover from a probability of 0, as trees give

  // slope × z + bias, for each class.
  void logits(const Predictions& own, size_t row, std::span<double> logits) const;
};

struct Decision {
  std::optional<Calibration> calibration;
  // The positive class is the answer from this probability on.
  std::optional<double> threshold;
  // If these are set, the answer is the class whose probability is highest relative to its prior.
  // That counts every class the same.
  std::vector<double> priors;

  bool is_plain() const { return !calibration && !threshold && priors.empty(); }
  void apply(const Target& target, Predictions& predictions) const;
};

// What the options alone decide, for a model that was trained on this set.
Decision decision_for(const TrainOptions& options, const TrainingSet& set, const Model& model);

// A model's own out-of-fold predictions, with the class and the training weight of each.
struct HeldOut {
  const std::vector<double>& truth;
  const std::vector<double>& weights;
  const Predictions& predictions;
};

// Adds any calibration and any threshold that must be chosen.
void fit_decision(Decision& decision, const TrainOptions& options, const Target& target,
                  const HeldOut& held_out);

}  // namespace workings
