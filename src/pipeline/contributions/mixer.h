#pragma once

#include "pipeline/pipeline.h"

namespace workings {

// Predicts mixed rows, which take some inputs from a row of a table, and the others from a row of
// the background. Each row is encoded only once, and the features are then mixed. It borrows the
// pipeline.
class RowMixer {
 public:
  // Marks the inputs that the mixed row of this number takes from the table's row, and gives the
  // background row for the rest.
  using Recipe = FunctionRef<Row(size_t number, std::vector<bool>& is_present)>;

  RowMixer(const Pipeline& pipeline, const Background& background, const Table& table,
           const ColumnMatch& match);
  ~RowMixer();

  // For each row of the background, the inputs whose features differ from this row's.
  std::vector<std::vector<size_t>> differing_inputs(Row row) const;
  // The most rows that `predict` should be given at once.
  size_t batch_size() const;
  // The pipeline's final predictions.
  Predictions predict(Row row, Range numbers, Recipe recipe) const;

 private:
  class Encoding;

  const Pipeline& pipeline_;
  size_t background_rows_;
  Table place_;                      // for errors
  std::vector<Encoding> encodings_;  // one for each different schema
};

}  // namespace workings
