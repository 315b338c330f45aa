#pragma once

#include "base/function_ref.h"
#include "base/thread_tuner.h"
#include "models/network/arena.h"

namespace workings {

// A few stored rows of one layer: the unit in which gradients are computed and applied.
struct Slice {
  size_t layer;
  Range rows;
  Range span;  // in the flat buffers
  bool is_bias;
};

// The loss of a batch and its gradient. Threads first share the batch's rows, each taking its own
// through the whole network and back; then they share the slices. No sum is ever split between
// threads, and nothing is allocated.
class Backprop {
 public:
  // Borrows the network, whose parameters may change between calls.
  Backprop(const Network& network, const Examples& examples, size_t batch_rows);

  // Gives the batch's mean loss. `ready` is called, on any thread, for each slice as soon as its
  // gradient is complete and while it is still cached; it may change that slice's parameters.
  // Records the arena's buffers, "shares" and "losses".
  double run(std::span<const Row> batch, FunctionRef<void(const Slice&)> ready,
             Recorder* recorder = nullptr);

  double mean_loss(std::span<const Row> rows);

  const Buffer& gradients() const { return gradients_; }
  const std::vector<Slice>& slices() const { return slices_; }

 private:
  enum class Direction { forward, both };

  double pass(const Arena& arena, std::span<const Row> rows, size_t batch_rows,
              Direction direction);
  void forward(const Arena& arena, std::span<const Row> rows, Range mine, size_t batch_rows);
  void backward(const Arena& arena, Range mine, std::vector<Matrix>& by_neuron) const;
  void for_each_slice(FunctionRef<void(const Slice&)> task) const;
  void gradient(const Arena& arena, size_t rows, const Slice& slice);

  const Network& network_;
  const Examples& examples_;
  size_t chunk_rows_;
  Arena arena_;
  std::vector<Slice> slices_;
  ThreadTuner tuner_;
  std::vector<std::vector<Matrix>> by_neuron_;  // each thread's own copy of each layer's W
  Buffer shares_;
  Buffer losses_;
  Buffer gradients_;
  std::vector<double> totals_;  // the gradient so far, of a batch of several chunks
};

}  // namespace workings
