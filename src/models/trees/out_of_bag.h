#pragma once

#include "models/trees/ensemble.h"

// Out-of-bag estimates: each training row is predicted by the trees whose bootstrap sample left it
// out.
namespace workings {

// The predicted class or value of each of `rows`, or NaN if every tree saw it. in_bag[t][i] says
// whether tree t drew rows[i]. Unless `mean_scores` is empty, it receives the scores behind the
// predictions, indexed by the examples' rows.
std::vector<double> predict_out_of_bag(const Examples& examples, const Rows& rows,
                                       const TreeEnsemble::Parts& parts,
                                       const std::vector<std::vector<bool>>& in_bag,
                                       std::span<double> mean_scores);

// The accuracy or R² of the predictions that are not NaN.
std::optional<double> score_predictions(const Examples& examples, const Rows& rows,
                                        const std::vector<double>& predictions);

}  // namespace workings
