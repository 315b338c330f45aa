#pragma once

#include "playground/toy_data.h"
#include "playground/toy_models.h"
#include "sheet/worksheet.h"
#include "workflow/train.h"

namespace workings {

// A training on toy points that can be paused after any step. After each advance, its model is one
// that `train` gives, with its training record. So `explain` can replay the step that led to it.
class ToyRun {
 public:
  // Takes the first step.
  ToyRun(const std::vector<ToyPoint>& points, bool is_regression, const ToyModel& model,
         const OptionValues& settings, uint64_t seed);
  ToyRun(const ToyRun&) = delete;
  ToyRun& operator=(const ToyRun&) = delete;

  // By this many of the model's units. If it throws, the run stays as it was.
  void advance(size_t units);

  size_t length() const { return length_; }
  bool is_finished() const { return is_finished_; }
  bool is_regression() const { return pipeline_.schema.target.task == Task::regression; }
  const Table& table() const { return table_; }
  const TrainingSet& set() const { return set_; }
  const Pipeline& pipeline() const { return pipeline_; }
  // The rows that are support vectors, if the model has any.
  Rows support() const;
  // Of a network; the first is 1.
  std::optional<size_t> epoch() const;

  Worksheet step_sheet(Notes& notes) const;
  Worksheet prediction_sheet(ToyPoint point, Notes& notes) const;

 private:
  void resume_for(size_t steps);
  void retrain_to(size_t length);
  size_t latest_step() const;

  const ToyModel& model_;
  Table table_;
  OptionValues options_;
  TrainingSet set_;
  size_t length_ = 0;
  bool is_finished_ = false;
  Pipeline pipeline_;
  std::optional<Checkpoint> checkpoint_;  // of a network
  Families::AnyResult result_;            // of any other model
};

}  // namespace workings
