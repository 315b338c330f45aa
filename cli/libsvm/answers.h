#pragma once

#include "libsvm/data.h"
#include "models/svm/svm.h"

// Predictions, and their scores, as LIBSVM defines them.
namespace workings::cli::libsvm {

struct Predictor {
  std::shared_ptr<const Svm> svm;  // null if it saw only one class
  std::vector<double> labels;      // of each side
};

struct Answer {
  double value = 0;                   // a label, ±1 for one class, or a regression's value
  std::vector<double> probabilities;  // of each side, if they were asked for
};

// `data` is for the places in errors.
std::vector<Answer> answer(const Predictor& model, const Data& data, const Features& features,
                           const Rows& rows, bool with_probabilities);

struct Scores {
  size_t correct = 0;
  double percent = 0;
  double mean_squared_error = 0;
  double squared_correlation = 0;
};

Scores score(const std::vector<Answer>& answers, const std::vector<double>& labels);

}  // namespace workings::cli::libsvm
