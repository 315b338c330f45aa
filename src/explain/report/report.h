#pragma once

#include "pipeline/selection/compare.h"
#include "pipeline/study/diagnosis.h"
#include "sheet/report.h"

namespace workings {

// Adds what a study shows to the report, with a warning for each diagnosis.
std::vector<Diagnosis> report_on(const Study& study, const Metrics& score, Report& report);

// A ranked table of trials. Where `sizes` gives each model's bytes, they are of different kinds.
Listing ranking_listing(const std::vector<Tried>& ranking, const Trial& baseline,
                        const std::string& metric, const std::vector<size_t>& sizes = {});
Plot ranking_plot(const std::vector<Tried>& ranking, const Trial& baseline,
                  const std::string& metric);
Chapter ranking_chapter(Text title, Listing listing, Text verdict, Plot plot);
// Whether the first stands out from the rest, and from the baseline.
Text ranking_verdict(const std::vector<Tried>& ranking, const Trial& baseline);
// "accuracy of 96.7% ± 2.1%"
Text describe_estimate(const Estimate& estimate, const std::string& metric);

}  // namespace workings
