#pragma once

#include <span>

#include "base/names.h"

namespace workings {

enum class Scale { robust, zscore, minmax, none };
constexpr auto names_of(Scale) { return name_list("robust", "zscore", "minmax", "none"); }

struct Scaling {
  double centre = 0;
  double spread = 1;

  double apply(double value) const { return (value - centre) / spread; }
  double undo(double scaled) const { return scaled * spread + centre; }
  bool operator==(const Scaling&) const = default;
};

// A column's statistics, gathered one value at a time (Welford's method).
class Moments {
 public:
  // The statistics of all these values, several times faster than adding them one by one.
  static Moments of(std::span<const double> values);

  void add(double value, double count = 1);

  double count() const { return count_; }
  double mean() const { return mean_; }
  double deviation() const;  // of the population
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  // The test is relative: [1e-15, 3e-15] varies, but 14.62 and the next double do not.
  bool is_constant() const;

  // A constant column gets a spread of 1, so it scales to 0. Here `robust` is the z-score.
  Scaling scaling(Scale scale) const;
  // Never moves zero, so that sparse data stays sparse.
  Scaling uncentred_scaling(Scale scale) const;

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
  double lowest_ = 0;
  double highest_ = 0;
};

// Needs at least one value, and reorders them.
double median(std::span<double> values);

}  // namespace workings
