#pragma once

#include "console.h"
#include "pipeline/metrics.h"
#include "sheet/report.h"

// The parts of a report that several commands print.
namespace workings::cli {

std::string facts_text(const Facts& facts, const Console& console);

Text describe_table(const Table& table);
Text describe_target(const Target& target);
Text describe_inputs(const Schema& schema);
// `rows` says which rows were scored.
Facts describe_score(const Metrics& metrics, const Pipeline& pipeline, const Text& rows);
// The confusion matrix, the spread of the residuals, or the clusters' sizes.
std::string errors_text(const Metrics& metrics, const Target& target, const Console& console);

// "model", "task", "target", "features", and the classes if any.
Json pipeline_json(const Pipeline& pipeline);
// Adds "metrics", "baseline", "scored_rows", and "confusion", "residuals" or "sizes".
void add_metrics_json(const Metrics& metrics, const Target& target, Json& object);

}  // namespace workings::cli
