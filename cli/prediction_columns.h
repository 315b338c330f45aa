#pragma once

#include "base/json.h"
#include "documents/workbook/table_writer.h"
#include "workflow/predict.h"

namespace workings::cli {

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
  void add_to(XlsxTableWriter& listing, const PredictedBlock& block, bool is_first) const;

 private:
  bool is_regression() const { return target_.task == Task::regression; }
  std::vector<std::string> header(const PredictedBlock& block) const;
  std::span<const float> extras_of(const Predictions& block, size_t row) const;

  const Pipeline& pipeline_;
  const Target& target_;
  Extras extras_;
  std::string name_;
};

}  // namespace workings::cli
