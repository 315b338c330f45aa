#pragma once

#include "models/model.h"

namespace workings {

// The weighted average of some members' answers. Those are its features, which are RawFeatures:
// for each member in turn, its value or its probability of each class.
class Blend {
 public:
  // The weights add up to 1. `classes` is 0 for regression.
  Blend(std::vector<double> weights, size_t classes)
      : weights_(std::move(weights)), classes_(classes) {}

  const std::vector<double>& weights() const { return weights_; }
  size_t classes() const { return classes_; }
  size_t inputs() const { return weights_.size() * outputs(); }
  size_t outputs() const { return std::max<size_t>(1, classes_); }
  bool gives_probabilities() const { return classes_ > 0; }
  std::string weights_hash() const;
  Predictions predict(const Features& features, std::span<const Row> rows) const;

 private:
  std::vector<double> weights_;
  size_t classes_;
};

// What a member answers for a row: one of its probabilities, or in a regression its value.
inline double answer_of(const Predictions& predictions, size_t row, size_t output) {
  return predictions.probabilities.cols() > 0 ? predictions.probabilities(row, output)
                                              : predictions.values[row];
}

}  // namespace workings
