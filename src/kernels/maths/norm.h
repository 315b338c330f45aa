#pragma once

// Batch norm's statistics of one column. A GPU may call what is constexpr.
namespace workings::kernels {

struct ColumnSpread {
  float mean;
  float variance;
};

// From Σz and Σz².
constexpr ColumnSpread spread_of(double sum, double squares, double rows) {
  const double share = 1 / rows;
  const double mean = share * sum;
  const double variance = share * squares - mean * mean;
  // Equal values leave only the sums' rounding.
  return {static_cast<float>(mean),
          variance > 1e-14 * mean * mean ? static_cast<float>(variance) : 0};
}

// The running statistics, moved this far towards a batch's. They estimate the population's.
constexpr ColumnSpread moved_towards(ColumnSpread running, ColumnSpread batch, double rows,
                                     double momentum) {
  const double unbias = rows / (rows - 1);
  return {
      static_cast<float>((1 - momentum) * running.mean + momentum * batch.mean),
      static_cast<float>((1 - momentum) * running.variance + momentum * unbias * batch.variance)};
}

}  // namespace workings::kernels
