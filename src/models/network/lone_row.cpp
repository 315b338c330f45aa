#include "models/network/lone_row.h"

namespace workings {

LoneRow::LoneRow(const Network& network)
    : network_(network),
      arena_(network, 1, {}),
      features_(Matrix(1, network.inputs())),
      predictions_(network.room_for(1)) {}

const Predictions& LoneRow::predict() {
  const Row only = 0;
  arena_.run({network_.parameters().data(), 1}, features_, {&only, 1},
             [&](Range row) { network_.conclude(arena_.output().a, row, predictions_); });
  return predictions_;
}

}  // namespace workings
