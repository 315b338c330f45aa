#pragma once

#include <mutex>

#include "base/function_ref.h"
#include "families/model.h"
#include "models/network/lone_row.h"

namespace workings {

// The quickest way for one row of numbers through a network: it allocates only when more threads
// than ever use it at once. It borrows its arguments.
class RowPredictor {
 public:
  RowPredictor(const Schema& schema, const Model& model);

  // Calls `use` with the prediction's value and its probabilities. False if the model or the row
  // needs the general way, which also words any error.
  bool predict(std::span<const double> row, FunctionRef<void(double, const Matrix&)> use) const;

 private:
  std::unique_ptr<LoneRow> take() const;

  const Schema& schema_;
  const Network* network_;  // null if it cannot help
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<LoneRow>> idle_;
};

}  // namespace workings
