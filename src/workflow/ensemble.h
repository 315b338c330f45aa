#pragma once

#include "workflow/compare.h"

// Making an ensemble out of a comparison. `weights` has an entry for each of the library's
// candidates, and `members` one for each of those that is not 0.
namespace workings {

// With the models of the folds.
std::vector<Member> fold_members(const Library& library, const std::vector<double>& weights);

// It takes the decision and the errors of the `blend`'s cross-validation. If that has no rows, the
// ensemble gets no intervals and no background.
Pipeline assemble_ensemble(const Contest& contest, std::vector<double> weights,
                           std::vector<Member> members, const Trial& blend);

// Its options make `train` build the same ensemble again, with no regard for time.
TrainingRecord ensemble_record(const Contest& contest, const Library& library,
                               const Pipeline& ensemble, const std::vector<double>& lengths);

// The models that made the predictions of a trial that chose among the candidates, for as many of
// the last folds as still have theirs.
std::vector<Pipeline> chosen_fold_models(const Contest& contest, const Library& library,
                                         const Trial& chosen);

// With the metrics of the `blend`'s folds, or else those of the request's test rows.
TrainResult ensemble_result(const CompareRequest& request, const Contest& contest,
                            const Library& library, Pipeline ensemble, const Trial& blend,
                            Notes& notes);

// For `train`, if the options ask for an ensemble.
TrainResult train_ensemble(const TrainRequest& request, Notes& notes);

}  // namespace workings
