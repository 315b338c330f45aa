#pragma once

#include "pipeline/study/study.h"

// A classifier's figures on its scored rows, beyond the accuracy.
namespace workings {

// A fraction of no rows is NaN.
struct ClassScore {
  size_t index = 0;
  size_t rows = 0;
  double recall = 0;
  double precision = 0;
  double f1 = 0;
  // Against the rest: the fractions of the others, and of its own rows, above each threshold. Empty
  // if the model cannot rank rows, or if either side has none.
  std::vector<std::pair<double, double>> roc;
  double auc = 0;
};

// Of at most so many classes, the commonest, in their own order.
std::vector<ClassScore> class_scores(const Study& study, size_t most);

// For groups of rows with like probabilities: the mean probability, and the fraction that came
// true. With two classes it is the positive one's probability, and with more the answer's.
std::vector<std::pair<double, double>> calibration(const Study& study);

}  // namespace workings
