#pragma once

#include <cstddef>

namespace workings {

// Finds the fastest number of threads for a short task that is repeated, by trying a neighbouring
// number now and then. More threads can be slower, and that can change during a run: the cores
// may be busy, or a virtual machine may be moved to cores that share no cache. Only for tasks
// whose result is the same on any number of threads.
class ThreadTuner {
 public:
  explicit ThreadTuner(size_t most_threads)
      : most_(most_threads), best_(most_threads), threads_(most_threads) {}

  size_t threads() const { return threads_; }
  // Reports one run of the task on threads() threads; `work` is in any fixed unit.
  void took(double seconds, size_t work);

 private:
  size_t most_;
  size_t best_;
  size_t threads_;  // differs from best_ during a trial
  bool try_more_ = false;
  double best_cost_ = 0;
  double settle_seconds_ = 0.002;  // between trials; grows while they keep losing

  size_t runs_ = 0;  // since threads_ was last chosen
  double seconds_ = 0;
  size_t work_ = 0;
};

}  // namespace workings
