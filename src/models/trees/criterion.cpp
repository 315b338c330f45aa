// The impurity criteria, and the scan of a sorted feature for its best threshold.
#include <algorithm>
#include <array>

#include "models/trees/running_median.h"
#include "models/trees/splitter.h"

namespace workings {
namespace {

double x_log_x(double x) { return x > 0 ? x * std::log2(x) : 0; }

// Each criterion accumulates one child of a split. Its `purity` is −W × impurity, less any term
// that is the same for every split of the node; W is the child's weight and w_c that of class c.
// Samples are only ever added, because subtracting from a large sum could lose a light one
// entirely.
//
// Gini: W(1 − Σ p_c²) = W − Σ w_c² / W
struct Gini {
  double weight = 0;
  double squares = 0;

  void add(double& class_weight, double statistic) {
    squares += statistic * (2 * class_weight + statistic);
    class_weight += statistic;
  }
  double purity() const { return squares / weight; }
};

// Squared error: Σ w(y − ȳ)² = Σ wy² − (Σ wy)² / W
struct SquaredError {
  double weight = 0;
  double total = 0;

  void add(double&, double statistic) { total += statistic; }
  double purity() const { return total * total / weight; }
};

// Entropy: −W Σ p_c log₂ p_c = W log₂ W − Σ w_c log₂ w_c
struct Entropy {
  double weight = 0;
  double terms = 0;

  void add(double& class_weight, double statistic) {
    terms += x_log_x(class_weight + statistic) - x_log_x(class_weight);
    class_weight += statistic;
  }
  double purity() const { return terms - x_log_x(weight); }
};

// Half the Poisson deviance: Σ wy ln(y / ȳ) = Σ wy ln y − S ln(S / W), where S = Σ wy
struct PoissonDeviance {
  double node_mean = 0;  // the statistics are differences from it
  double weight = 0;
  double total = 0;

  void add(double&, double statistic) { total += statistic; }
  // A child must have a positive mean.
  double purity() const {
    const double mean = node_mean + total / weight;
    return mean > 1e-12 * node_mean ? weight * mean * std::log(mean) : -HUGE_VAL;
  }
};

// Absolute error: Σ w|y − median|
struct AbsoluteError {
  double weight = 0;
  RunningMedian values;

  double purity() const { return -values.absolute_error(); }
};

}  // namespace

NodeStatistics Splitter::statistics() const {
  NodeStatistics all = own_statistics();
  all.impurity = (all.impurity + others_impurity_) / static_cast<double>(others_.size() + 1);
  return all;
}

NodeStatistics Splitter::own_statistics() const {
  if (criterion_ == Criterion::absolute_error) return {weight_, absolute_error_ / weight_, median_};
  double sum = 0;
  for (const double total : classes_ > 0 ? std::span(totals_) : std::span<const double>()) {
    const double p = total / weight_;
    sum += criterion_ == Criterion::gini ? p * (1 - p) : -x_log_x(p);
  }
  if (classes_ > 0) return {weight_, sum};
  for (const auto& [row, weight, y] : samples_) {
    if (criterion_ != Criterion::poisson) {
      sum += weight * (y - mean_) * (y - mean_);
    } else if (y > 0) {
      sum += weight * y * std::log(y / mean_);
    }
  }
  return {weight_, sum / weight_, mean_};
}

double Splitter::purity_of(std::span<const double> statistics, double weight) const {
  if (criterion_ == Criterion::poisson)
    return PoissonDeviance{mean_, weight, statistics[0]}.purity();
  const bool by_entropy = criterion_ == Criterion::entropy;
  double sum = 0;
  for (const double statistic : statistics)
    sum += by_entropy ? x_log_x(statistic) : statistic * statistic;
  return by_entropy ? sum - x_log_x(weight) : sum / weight;
}

double Splitter::node_purity() const {
  return criterion_ == Criterion::absolute_error ? -absolute_error_ : purity_of(totals_, weight_);
}

double Splitter::gain(const SplitRecord& split) const {
  return (split.purity - node_purity() - others_purity_) / weight_ /
         static_cast<double>(others_.size() + 1);
}

// `total` takes a place and its purity, and gives what the places are compared by.
template <class Child, class Total>
Splitter::Boundary Splitter::scan(const Child& empty, std::span<const Tally> tallies, Range places,
                                  Total total) {
  const auto take = [sums = sums_.data()](Child& child, const Tally& tally) {
    child.weight += tally.weight;
    if constexpr (std::is_same_v<Child, AbsoluteError>) {
      child.values.add(tally.statistic / tally.weight, tally.weight);
    } else {
      child.add(sums[tally.slot], tally.statistic);
    }
  };
  Child right = empty;
  std::fill_n(sums_.begin(), totals_.size(), 0);
  for (size_t place = tallies.size(); place-- > places.begin;) {
    take(right, tallies[place]);
    right_purities_[place] = right.purity();
  }
  Child left = empty;
  std::fill_n(sums_.begin(), totals_.size(), 0);
  for (size_t place = 1; place < places.begin; ++place) take(left, tallies[place - 1]);
  Boundary best;
  for (size_t place = places.begin; place < places.end; ++place) {
    take(left, tallies[place - 1]);
    // No threshold can separate equal values. A table avoids an often mispredicted branch.
    static constexpr std::array<double, 2> penalties{0, -HUGE_VAL};
    const double purity = total(place, left.purity() + right_purities_[place]) +
                          penalties[tallies[place - 1].rank == tallies[place].rank ? 1 : 0];
    best.place = purity > best.purity ? place : best.place;
    best.purity = std::max(best.purity, purity);
  }
  return best;
}

template <class Total>
Splitter::Boundary Splitter::scan_by_criterion(std::span<const Tally> tallies, Range places,
                                               Total total) {
  switch (criterion_) {
    case Criterion::gini: return scan(Gini(), tallies, places, total);
    case Criterion::entropy: return scan(Entropy(), tallies, places, total);
    case Criterion::absolute_error: return scan(AbsoluteError(), tallies, places, total);
    case Criterion::poisson: return scan(PoissonDeviance{mean_}, tallies, places, total);
    case Criterion::squared_error: break;
  }
  return scan(SquaredError(), tallies, places, total);
}

Splitter::Boundary Splitter::add_purities(std::span<const Tally> tallies, Range places,
                                          double* sums) {
  return scan_by_criterion(tallies, places,
                           [=](size_t place, double purity) { return sums[place] += purity; });
}

Splitter::Boundary Splitter::best_boundary(std::span<const Tally> tallies) {
  const auto enough_for_a_leaf = [&](auto first) {
    size_t count = 0;
    double weight = 0;
    for (size_t rows = 0; (rows < min_leaf_ || weight < min_leaf_weight_) && count < tallies.size();
         ++count, ++first) {
      rows += first->rows;
      weight += first->weight;
    }
    return count;
  };
  const size_t first_place = enough_for_a_leaf(tallies.begin());
  const size_t last_place = tallies.size() - enough_for_a_leaf(tallies.rbegin());
  if (first_place > last_place) return {};
  const Range places{first_place, last_place + 1};
  if (helper_) return best_shared_boundary(tallies, places);
  return scan_by_criterion(tallies, places, [](size_t, double purity) { return purity; });
}

// Missing values have the highest rank. They are tried in the right child, and then in the left.
void Splitter::split_numeric(std::span<Tally> tallies, uint32_t missing, SplitRecord& split) {
  const auto consider = [&](std::optional<bool> missing_left) {
    const Boundary found = best_boundary(tallies);
    if (found.purity <= split.purity || tallies[found.place - 1].rank == missing) return;
    split.purity = found.purity;
    split.last_left = tallies[found.place - 1].rank;
    split.first_right = tallies[found.place].rank;
    split.missing_left = missing_left;
  };
  if (tallies.back().rank != missing) return consider(std::nullopt);
  consider(false);
  std::ranges::rotate(tallies, std::ranges::lower_bound(tallies, missing, {}, &Tally::rank));
  consider(true);
}

}  // namespace workings
