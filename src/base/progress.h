#pragma once

#include <functional>
#include <optional>

namespace workings {

struct Progress {
  size_t epoch = 0;
  std::optional<size_t> epochs;
  double fraction = 0;  // of all epochs if their number is known, else of this one
  double loss = 0;
  std::optional<double> validation_loss;
};

// Called on the training thread after every step, so it must be quick. It cancels the training
// by throwing.
using ProgressListener = std::function<void(const Progress&)>;

}  // namespace workings
