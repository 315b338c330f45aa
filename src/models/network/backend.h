#pragma once

#include "kernels/device.h"
#include "kernels/update.h"
#include "models/network/network.h"

namespace workings {

// Each buffer has the layout of the parameters. An empty one stands for all zeros.
struct OptimizerState {
  Buffer velocity;
  Buffer squares;
};

// What a back end borrows from its trainer.
struct Learner {
  Network& network;
  OptimizerState& optimizer;
  const Examples& examples;
  size_t batch_rows;  // at most
};

// A trainer's arithmetic, on one kind of device. The trainer chooses the batches, the learning
// rates and when to stop. Only the CPU's back end takes a recorder.
class Backend {
 public:
  virtual ~Backend() = default;

  // Updates the parameters and the running statistics. Gives the batch's mean loss before that.
  virtual double step(std::span<const Row> batch, uint64_t dropout_seed, const UpdateRule& rule,
                      Recorder* recorder) = 0;

  // For an optimizer that updates the parameters itself. Gives the mean loss, and leaves its
  // gradient in gradients().
  virtual double differentiate(std::span<const Row> batch, uint64_t dropout_seed,
                               Recorder* recorder) = 0;
  virtual const Buffer& gradients() = 0;
  // Replaces the running statistics by that batch's.
  virtual void adopt_statistics() = 0;

  // As in prediction: with no dropout, and with the running statistics.
  virtual double mean_loss(std::span<const Row> rows) = 0;

  // A device has its own copy of the parameters and the optimizer's state. Call fetch() before
  // reading the learner's copy, and send() after changing it.
  virtual void fetch() {}
  virtual void send() {}
};

std::unique_ptr<Backend> make_cpu_backend(const Learner& learner);
std::unique_ptr<Backend> make_gpu_backend(const Learner& learner);

}  // namespace workings
