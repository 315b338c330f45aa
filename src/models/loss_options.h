#pragma once

#include <optional>

#include "kernels/loss.h"

namespace workings {

// --loss and --quantile, which choose a regression's loss.
struct LossOptions {
  struct Choice {
    Loss loss = Loss::squared;
  };

  std::optional<Choice> chosen;
  std::optional<double> quantile;

  LossFunction function() const { return {chosen.value_or(Choice{}).loss, quantile.value_or(0.5)}; }
};

}  // namespace workings
