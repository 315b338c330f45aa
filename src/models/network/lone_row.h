#pragma once

#include "models/network/arena.h"

namespace workings {

// Predicts one row at a time in buffers that it keeps, so it allocates nothing. It borrows the
// network, and serves one thread at a time.
class LoneRow {
 public:
  explicit LoneRow(const Network& network);

  // The caller fills these in before predicting.
  View features() { return std::get<Matrix>(features_).view(); }
  // The same as Network::predict gives. They are valid until the next call.
  const Predictions& predict();

 private:
  const Network& network_;
  Arena arena_;
  Features features_;
  Predictions predictions_;
};

}  // namespace workings
