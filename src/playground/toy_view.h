#pragma once

#include "playground/reply.h"
#include "playground/toy_run.h"

namespace workings {

// What the page draws of a run. It borrows the run.
class ToyView {
 public:
  explicit ToyView(const ToyRun& run);

  // The run as it is now: its losses, its answers over the plane, and its diagram.
  Reply frame() const;

 private:
  // A picture's pixels, as the model's inputs.
  struct Pixels {
    Pixels(const ToyRun& run, size_t side);

    Table table;
    Features features;
    Rows rows;
  };

  void add_scores(Json& frame) const;
  Json boundary(Reply& reply) const;

  const ToyRun& run_;
  Pixels fine_;    // for the boundary
  Pixels coarse_;  // for each neuron
};

}  // namespace workings
