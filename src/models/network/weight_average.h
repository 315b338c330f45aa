#pragma once

#include "models/network/network.h"
#include "models/snapshot.h"

namespace workings {

// A moving average of a network's parameters, which smooths out the noise of its last steps. The
// nth update gives the present parameters the weight 5 / (n + 4), so the average spans about the
// last fifth of a run of any length (polynomial-decay averaging; Shamir and Zhang, 2013).
class WeightAverage {
 public:
  // Neighbouring steps differ little, so eight updates in an epoch are enough.
  WeightAverage(Network start, size_t steps_per_epoch)
      : network_(std::move(start)), period_(std::max<size_t>(1, steps_per_epoch / 8)) {}

  size_t period() const { return period_; }
  // The weight of the parameters after this step, counted from 1. It is 0 if they are skipped.
  double weight_at(size_t step) const {
    const size_t update = step / period_;
    return step % period_ == 0 ? 5 / (static_cast<double>(update) + 4) : 0;
  }
  void update(const Network& present, size_t step) {
    const auto weight = static_cast<float>(weight_at(step));
    const View own{network_.parameters().data(), 1, network_.parameters().size()};
    kernels::combine(own, 1 - weight, own, weight, {present.parameters().data(), 1, own.cols});
  }

  Network& network() { return network_; }
  const Network& network() const { return network_; }
  void keep(Snapshot& snapshot) { snapshot.keep("average", network_.parameters()); }

 private:
  Network network_;
  size_t period_;
};

}  // namespace workings
