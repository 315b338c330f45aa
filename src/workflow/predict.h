#pragma once

#include "features/arrays.h"
#include "files/read.h"
#include "pipeline/contributions/contributions.h"
#include "pipeline/metrics.h"

// Using a trained model on new rows.
namespace workings {

struct PredictRequest {
  const Pipeline& pipeline;
  std::optional<std::string> target;  // the target's column, where the model cannot tell
  Device device = Device::cpu;
  std::optional<double> interval;   // the fraction of new rows that their intervals should cover
  std::vector<std::string> ids;     // columns of a file to copy through
  bool with_contributions = false;  // of a file's rows
  ProgressListener listener;        // for those, which can take long
};

struct PredictedBlock : Predictions {
  std::vector<double> low;  // these two are the ends of any intervals
  std::vector<double> high;
  std::vector<const Column*> ids;
  std::optional<Contributions> contributions;
};

// Completes `options` so that the request's `ids` are read as they are spelt in the file.
ReadOptions keeping_spelling(const PredictRequest& request, ReadOptions options);

// It is called for each block of rows in turn, so that memory does not grow with the data.
using UsePredictions = FunctionRef<void(const PredictedBlock&)>;

void predict(const PredictRequest& request, TableReader& reader, Notes& notes, UsePredictions use);
// Each block takes about a tenth of a second, so that `use` can notice an interruption.
void predict(const PredictRequest& request, const Arrays& arrays, Notes& notes, UsePredictions use);

// The regression with intervals from these rows, which it must not have been trained on.
Pipeline with_intervals(Pipeline pipeline, const Arrays& arrays, std::span<const double> targets,
                        Notes& notes);

// Throws UsageError, with a remedy, unless the model gives probabilities.
void require_probabilities(const Pipeline& pipeline);
// A name for each of the `count` columns of Predictions::scores.
std::vector<std::string> score_names(const Pipeline& pipeline, size_t count);

// Scores the model on the rows of the table that have a target.
Metrics evaluate(const PredictRequest& request, const Table& table, Notes& notes);

}  // namespace workings
