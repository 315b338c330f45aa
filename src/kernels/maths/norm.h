#pragma once

// Batch norm's statistics of one column. A GPU may call what is constexpr.
namespace workings::kernels {

struct ColumnStatistics {
  float mean;
  float variance;
};

// From Σz and Σz².
constexpr ColumnStatistics statistics_of(double sum, double squares, double rows) {
  const double share = 1 / rows;
  const double mean = share * sum;
  const double variance = share * squares - mean * mean;
  // For a constant column the difference is only rounding error, so the variance is taken as 0.
  return {static_cast<float>(mean),
          variance > 1e-14 * mean * mean ? static_cast<float>(variance) : 0};
}

// One update of the running statistics. They estimate the population's, so the batch's variance
// gets Bessel's correction.
constexpr ColumnStatistics running_average(ColumnStatistics running, ColumnStatistics batch,
                                           double rows, double momentum) {
  const double correction = rows / (rows - 1);
  return {static_cast<float>((1 - momentum) * running.mean + momentum * batch.mean),
          static_cast<float>((1 - momentum) * running.variance +
                             momentum * correction * batch.variance)};
}

}  // namespace workings::kernels
