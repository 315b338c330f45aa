#pragma once

#include "base/json.h"
#include "workflow/selection/pilots.h"

// A comparison's results in forms that can pass between processes.
namespace workings {

// Python's pickles hold this document, so later versions must go on reading it.
Json write_ranking(const Ranking& ranking);
Ranking read_ranking(const JsonReader& document);

// For workers of the same version. The first part describes the others, which are model files.
std::vector<std::string> write_fitted_candidate(const FittedCandidate& fitted);
FittedCandidate read_fitted_candidate(const std::vector<std::string>& parts);

}  // namespace workings
