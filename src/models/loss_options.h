#pragma once

#include <optional>

#include "kernels/loss.h"

namespace workings {

// A type of its own, since --loss takes only the losses of a regression.
struct LossChoice {
  Loss loss = Loss::squared;
};

// --loss and --quantile, which choose a regression's loss.
struct LossOptions {
  std::optional<LossChoice> chosen;
  std::optional<double> quantile;

  LossFunction function() const {
    return {chosen.value_or(LossChoice{}).loss, quantile.value_or(0.5)};
  }
};

}  // namespace workings
