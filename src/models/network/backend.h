#pragma once

#include "kernels/device.h"
#include "kernels/update.h"
#include "models/network/network.h"

namespace workings {

// Laid out as the parameters are. An empty one is all zeros.
struct OptimizerMemory {
  Buffer velocity;
  Buffer squares;
};

// What a back end borrows from its trainer.
struct Learner {
  Network& network;
  OptimizerMemory& memory;
  const Examples& examples;
  size_t batch_rows;  // at most
};

// A trainer's arithmetic, on one kind of device. The trainer picks the batches, the rates and the
// end. The `noise` picks what is dropped out, and only the processor's back end takes a recorder.
class Backend {
 public:
  virtual ~Backend() = default;

  // Moves the parameters, and the running statistics. Gives the batch's mean loss before that.
  virtual double step(std::span<const Row> batch, uint64_t noise, const UpdateRule& rule,
                      Recorder* recorder) = 0;

  // For an optimizer that moves the parameters itself: the mean loss, and then its gradient.
  virtual double differentiate(std::span<const Row> batch, uint64_t noise, Recorder* recorder) = 0;
  virtual const Buffer& gradients() = 0;
  // Takes that batch's statistics as the running ones.
  virtual void adopt_statistics() = 0;

  // As in prediction.
  virtual double mean_loss(std::span<const Row> rows) = 0;

  // A device has its own copy of the parameters and the memory. Fetch it before reading the
  // learner's, and send that after changing it.
  virtual void fetch() {}
  virtual void send() {}
};

std::unique_ptr<Backend> make_cpu_backend(const Learner& learner);
std::unique_ptr<Backend> make_gpu_backend(const Learner& learner);

}  // namespace workings
