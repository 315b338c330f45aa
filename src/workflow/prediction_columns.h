#pragma once

#include "base/json.h"
#include "sheet/report.h"
#include "workflow/predict.h"

namespace workings {

enum class Extras { none, probabilities, scores };  // the last columns

// Turns blocks of predictions into the bytes of a file. Only CSV can be given out as it goes.
class PredictionColumns {
 public:
  // `name` heads the predictions.
  PredictionColumns(const Pipeline& pipeline, Extras extras, std::string name)
      : pipeline_(pipeline),
        target_(pipeline.schema.target),
        extras_(extras),
        name_(std::move(name)) {}

  std::string csv(const PredictedBlock& block, bool is_first, char delimiter,
                  bool for_terminal) const;
  void add_to(Json& object, const PredictedBlock& block) const;
  // The header and the first rows, rounded for reading.
  Listing listing(const PredictedBlock& block, size_t max_rows) const;

  std::vector<std::string> header(const PredictedBlock& block) const;
  std::vector<std::variant<std::string, double>> cells(const PredictedBlock& block,
                                                       size_t row) const;

 private:
  bool is_regression() const { return target_.task == Task::regression; }
  std::span<const float> extras_of(const Predictions& block, size_t row) const;

  const Pipeline& pipeline_;
  const Target& target_;
  Extras extras_;
  std::string name_;
};

}  // namespace workings
