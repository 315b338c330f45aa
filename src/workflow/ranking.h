#pragma once

#include "sheet/report.h"
#include "workflow/selection/folds.h"

// A ranking of candidates, for people.
namespace workings {

// `sizes` gives each model file's bytes, and is for candidates of different kinds.
Listing ranking_listing(const Ranking& ranking, const std::vector<size_t>& sizes = {});
// Says whether the best stands out from the rest, and from the baseline.
Text ranking_verdict(const Ranking& ranking);
Chapter ranking_chapter(Text title, const Ranking& ranking, const std::vector<size_t>& sizes = {});
std::string format_score(double score, Metric metric);
// Such as "accuracy of 96.7% ± 2.1%".
Text describe_best_score(const Ranking& ranking);

}  // namespace workings
