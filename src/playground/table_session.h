#pragma once

#include "playground/reply.h"
#include "sheet/worksheet.h"
#include "workflow/compare.h"

namespace workings {

// The Use tab: a user's table, its comparison, and a second table to predict. `values` are the
// options of `compare`, which include those for reading.
class TableSession {
 public:
  // The columns and the first rows. It forgets any model.
  Reply read(const std::string& path, const OptionValues& values, Notes& notes);
  // What would be predicted, and from what.
  Reply plan(const OptionValues& values, Notes& notes) const;
  Reply compare(const OptionValues& values, const ProgressListener& listener, Notes& notes);

  // For the benchmark: what `train --json` prints, and the model's file.
  Reply train(const OptionValues& values, Notes& notes) const;

  Reply report(Language language, Notes& notes) const;
  Reply model_file() const;
  // The first rows of the predictions, and all of them as a CSV file.
  Reply predict(const std::string& path, const OptionValues& values, Notes& notes);
  // The row is counted from 1, in the predicted table or else the first.
  Worksheet explain(size_t row, bool is_predicted, Notes& notes) const;

 private:
  const Pipeline& pipeline() const { return comparison_.value().best.pipeline; }

  Table table_;
  std::optional<CompareRequest> request_;
  std::optional<Comparison> comparison_;
  std::optional<Table> predicted_;
};

}  // namespace workings
