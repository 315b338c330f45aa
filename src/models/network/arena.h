#pragma once

#include "models/network/network.h"

namespace workings {

// The named buffers of a pass through a network, in one allocation.
class Arena {
 public:
  struct Purpose {
    bool training = false;
    bool recording = false;
  };

  Arena(const Network& network, size_t rows, Purpose purpose);
  Arena(Arena&&) = default;

  // Runs `rows` through the layers in the arena's rows from `first` on, and gives the scores.
  // Threads may do so at once in different rows.
  ConstView forward(const Features& features, std::span<const Row> rows, size_t first = 0) const;

  View input_of(size_t layer) const { return layer == 0 ? x : layers[layer - 1].a; }

  // Keeps the first `rows` rows of each buffer, with layers counted from 1: "x", "z1", "delta1"…
  void record(size_t rows, Recorder& recorder) const;

  View x;
  std::vector<LayerBuffers> layers;
  View y;
  View y_hat;

 private:
  const Network& network_;
  Buffer memory_;
};

}  // namespace workings
