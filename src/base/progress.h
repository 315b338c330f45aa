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

// Thrown by a listener, it ends the training too, but a model that is usable so far is returned.
struct Interrupted {};

// False if the listener interrupts.
inline bool goes_on(const ProgressListener& listener, const Progress& progress) try {
  if (listener) listener(progress);
  return true;
} catch (const Interrupted&) {
  return false;
}

// For one of several jobs that share a bar.
inline ProgressListener part_of(const ProgressListener& whole, size_t part, size_t parts) {
  return [=](const Progress& own) {
    if (whole)
      whole({.fraction = (static_cast<double>(part) + own.fraction) / static_cast<double>(parts)});
  };
}

}  // namespace workings
