#pragma once

#include "sheet/report.h"
#include "workflow/selection/folds.h"

// A ranking of candidates, for people.
namespace workings {

Listing ranking_listing(const Ranking& ranking);
// Says whether the best stands out from the rest, and from the baseline.
Text ranking_verdict(const Ranking& ranking);
Chapter ranking_chapter(Text title, const Ranking& ranking);
std::string format_score(double score, Metric metric);
// Such as "1.2 MB" and "35 µs".
std::string format_size(size_t bytes);
std::string format_duration(double seconds);
// Such as "accuracy of 96.7% ± 2.1%".
Text describe_best_score(const Ranking& ranking);

}  // namespace workings
