#pragma once

#include "base/json.h"
#include "sheet/report.h"
#include "workflow/compare.h"

// The workflow's results as labelled lines for people, and as JSON for programs.
namespace workings {

Text describe_table(const Table& table);
Text describe_target(const Target& target);
Text describe_inputs(const Schema& schema);
// Such as "mlp: 4 → 128 relu → 3 softmax; 1027 parameters".
Text describe_model(const Pipeline& pipeline);
Text describe_scored_rows(ScoredOn scored_on, size_t rows, const SplitPlan& split);
// A regression's value or error, to about four digits.
std::string format_metric(double value);

// `rows` says which rows were scored.
Facts score_facts(const Metrics& metrics, const Pipeline& pipeline, const Text& rows);
Facts model_facts(const TrainResult& result);
// The data, the model and any cross-validation.
Facts training_facts(const TrainRequest& request, const TrainResult& result);
// The data, and how much was tried.
Facts comparison_facts(const CompareRequest& request, const Comparison& comparison);

// The saved model and, if it is an ensemble, what it gains and costs beside a single model.
Facts winner_facts(const Comparison& comparison);

// "model", "task", "target", "features", and any classes and members.
Json pipeline_json(const Pipeline& pipeline);
// The objects that `eval`, `train` and `compare` print with --json.
Json evaluation_json(const Pipeline& pipeline, const Table& table, const Metrics& metrics);
Json training_json(const TrainRequest& request, const TrainResult& result);
Json comparison_json(const CompareRequest& request, const Comparison& comparison);

}  // namespace workings
