#pragma once

#include <functional>
#include <optional>

namespace workings {

// A model that has no epochs gives only the fraction.
struct Progress {
  size_t epoch = 0;
  std::optional<size_t> epochs;
  double fraction = 0;  // of all epochs if their number is known, else of this one
  double loss = 0;
  std::optional<double> validation_loss;
};

// Called often, by one thread at a time, so it must be quick. It cancels the training
// by throwing.
using ProgressListener = std::function<void(const Progress&)>;

}  // namespace workings
