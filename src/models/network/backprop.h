#pragma once

#include "base/thread_tuner.h"
#include "models/network/arena.h"

namespace workings {

// The loss of a batch and its gradient. Threads first divide the batch's rows for the forward and
// backward passes, and then divide the slices of the parameters. No sum is ever split between
// threads, and nothing is allocated. With MPI, each rank takes the rows that it holds, and the
// gradients are summed over the ranks.
class Backprop {
 public:
  // Borrows the network, whose parameters may change between calls.
  Backprop(const Network& network, const Examples& examples, size_t batch_rows);

  // Gives the batch's mean loss. `ready` is called, on any thread, for each slice as soon as its
  // gradient is complete and while it is still cached; it may change that slice's parameters.
  // Records the arena's buffers, "loss_weights", "losses" and "gradients".
  double run(std::span<const Row> batch, uint64_t dropout_seed,
             FunctionRef<void(const Slice&)> ready, Recorder* recorder = nullptr);

  // With the batch statistics of the last run.
  void update_running_statistics(float* parameters, double momentum) const;

  // As in prediction: with no dropout, and with the running statistics.
  double mean_loss(std::span<const Row> rows);

  const Buffer& gradients() const { return gradients_; }

 private:
  struct Buffers {
    Buffers(const Network& network, size_t rows, Purpose purpose);

    Arena arena;
    View y;
    View y_hat;
  };

  size_t threads_for(size_t rows) const;
  Pass take_chunk(std::span<const Row> batch, size_t first);
  double loss_of(const Pass& pass, std::span<const Row> batch);
  void loss_and_gradient(const Pass& pass, std::span<const Row> batch, Range mine);
  void add_gradient(const Pass& pass, const Slice& slice, bool is_first);
  void record(size_t rows, Recorder& recorder) const;
  void for_each_slice(FunctionRef<void(const Slice&)> task) const;

  const Network& network_;
  const Examples& examples_;
  size_t chunk_rows_;
  ThreadTuner tuner_;
  Purpose purpose_;
  std::optional<Buffers> buffers_;
  std::vector<Slice> slices_;
  std::vector<size_t> positions_;  // in the batch, of this rank's rows of a chunk
  Rows local_rows_;                // of the same rows, in this rank's features
  Buffer loss_weights_;
  Buffer losses_;
  Buffer gradients_;
  std::vector<double> totals_;  // the gradient so far, of a batch of several chunks
};

}  // namespace workings
