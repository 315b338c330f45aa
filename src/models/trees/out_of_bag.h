#pragma once

#include "models/trees/ensemble.h"

// Scoring a forest on its own rows, each by the trees that never drew it.
namespace workings {

// For each of `rows`, those trees' class or value; NaN if there are none. drawn[t][i] tells whether
// tree t drew rows[i]. Unless `kept` is empty, it receives their mean scores, by the examples'
// rows.
std::vector<double> predict_out_of_bag(const Examples& examples, const Rows& rows,
                                       const Ensemble::Parts& parts,
                                       const std::vector<std::vector<bool>>& drawn,
                                       std::span<double> kept);

// Accuracy or R², over the rows that have an answer.
std::optional<double> score_answers(const Examples& examples, const Rows& rows,
                                    const std::vector<double>& answers);

}  // namespace workings
