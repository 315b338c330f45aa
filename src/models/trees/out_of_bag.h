#pragma once

#include "models/trees/ensemble.h"

// Out-of-bag estimates: each training row is predicted by the trees whose bootstrap sample left it
// out.
namespace workings {

// One tree's bootstrap sample. Both lists go by position in the training rows.
struct Bag {
  std::vector<bool> is_drawn;
  std::vector<uint32_t> leaves;  // that each row reaches; empty if they are not wanted
};

// The predicted class or value of each of `rows`, or NaN if every tree saw it. It fills in the
// leaves of the rows that were not drawn. Unless `mean_scores` is empty, it receives the scores
// behind the predictions, indexed by the examples' rows.
std::vector<double> predict_out_of_bag(const Examples& examples, const Rows& rows,
                                       const TreeEnsemble::Parts& parts, std::vector<Bag>& bags,
                                       std::span<double> mean_scores);

// The whole forest's predictions for its training rows, whose leaves are all known by now.
Predictions predict_from_leaves(const TreeEnsemble& forest, const std::vector<Bag>& bags);

// The accuracy or R² of the predictions that are not NaN.
std::optional<double> score_predictions(const Examples& examples, const Rows& rows,
                                        const std::vector<double>& predictions);

}  // namespace workings
