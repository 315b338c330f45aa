#pragma once

#include "models/trees/ensemble.h"

// Prediction intervals by normalized split conformal prediction (Papadopoulos and others, 2002).
namespace workings {

// A row's interval is its prediction ± q × σ. Here σ is how large its error is expected to be, and
// q is a quantile of |error| / σ among rows that the model was not trained on.
struct Intervals {
  // Gives ln σ from the prediction, followed by any of the features. Without it, σ is 1.
  std::shared_ptr<const TreeEnsemble> error_model;
  size_t rows = 0;  // that were held out
  // Their |error| / σ in rising order; or, if they are many, q for evenly spaced coverages up to 1.
  std::vector<double> scores;

  // Throws if there were too few rows for this coverage.
  double quantile(double coverage) const;
  std::vector<double> expected_errors(const Features& features, const Rows& own_rows,
                                      std::span<const double> predicted) const;
};

// Predictions for rows that their model was not trained on.
struct HeldOutValues {
  Rows rows;
  std::vector<double> predicted;
};

// `truth` and any `features` have all the rows of the table. Empty if too few are held out.
std::optional<Intervals> fit_intervals(const HeldOutValues& held_out,
                                       const std::vector<double>& truth, const Features* features);

}  // namespace workings
