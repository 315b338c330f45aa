#include "models/network/lone_row.h"

namespace workings {

LoneRow::LoneRow(const Network& network)
    : network_(network),
      arena_(network, 1, {}),
      features_(Matrix(1, network.inputs())),
      predictions_(network.allocate_predictions(1)) {}

const Predictions& LoneRow::predict() {
  const Row only = 0;
  arena_.run({network_.parameters().data(), {0, 1}}, features_, {&only, 1},
             [&](Range row) { network_.store_predictions(arena_.output().a, row, predictions_); });
  return predictions_;
}

}  // namespace workings
