// The splitter's measures of purity, and its search for the purest boundary among ordered tallies.
#include <algorithm>
#include <array>

#include "models/trees/splitter.h"

namespace workings {
namespace {

double x_log_x(double x) { return x > 0 ? x * std::log2(x) : 0; }

// One side of a cut, which only ever grows: a difference of sums could lose a light row entirely.
// Weight × Gini impurity is weight − Σ sum²/weight, and the squared error has the same last term.
struct Squares {
  double weight = 0;
  double squares = 0;

  void add(double& sum, double amount) {
    squares += amount * (2 * sum + amount);
    sum += amount;
  }
  double purity() const { return squares / weight; }
};

struct Deviations {
  double weight = 0;
  double total = 0;

  void add(double&, double amount) { total += amount; }
  double purity() const { return total * total / weight; }
};

struct Information {
  double weight = 0;
  double terms = 0;

  void add(double& sum, double amount) {
    terms += x_log_x(sum + amount) - x_log_x(sum);
    sum += amount;
  }
  double purity() const { return terms - x_log_x(weight); }
};

}  // namespace

double Splitter::purity_of(std::span<const double> amounts, double weight) const {
  const bool by_entropy = criterion_ == Criterion::entropy;
  double sum = 0;
  for (const double amount : amounts) sum += by_entropy ? x_log_x(amount) : amount * amount;
  return by_entropy ? sum - x_log_x(weight) : sum / weight;
}

double Splitter::gain(const Cut& cut) const {
  return (cut.purity - purity_of(totals_, weight_)) / weight_;
}

template <class Side>
Splitter::Boundary Splitter::sweep(std::span<const Tally> tallies, Range places) {
  const auto take = [sums = sums_.data()](Side& side, const Tally& tally) {
    side.weight += tally.weight;
    side.add(sums[tally.slot], tally.amount);
  };
  Side right;
  std::fill_n(sums_.begin(), totals_.size(), 0);
  for (size_t place = tallies.size(); place-- > places.begin;) {
    take(right, tallies[place]);
    right_purities_[place] = right.purity();
  }
  Side left;
  std::fill_n(sums_.begin(), totals_.size(), 0);
  for (size_t place = 1; place < places.begin; ++place) take(left, tallies[place - 1]);
  Boundary best;
  for (size_t place = places.begin; place < places.end; ++place) {
    take(left, tallies[place - 1]);
    // Equal values cannot be parted. Looked up, since a branch here would often be mispredicted.
    static constexpr std::array<double, 2> penalties{0, -HUGE_VAL};
    const double purity = left.purity() + right_purities_[place] +
                          penalties[tallies[place - 1].rank == tallies[place].rank ? 1 : 0];
    best.place = purity > best.purity ? place : best.place;
    best.purity = std::max(best.purity, purity);
  }
  return best;
}

Splitter::Boundary Splitter::best_boundary(std::span<const Tally> tallies) {
  const auto enough_for_a_leaf = [&](auto first) {
    size_t count = 0;
    double weight = 0;
    for (size_t rows = 0; (rows < min_leaf_ || weight < least_weight_) && count < tallies.size();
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
  if (criterion_ == Criterion::gini) return sweep<Squares>(tallies, places);
  return criterion_ == Criterion::entropy ? sweep<Information>(tallies, places)
                                          : sweep<Deviations>(tallies, places);
}

// Missing cells have the highest rank, so they are tried on the right first.
void Splitter::cut_numbers(std::span<Tally> tallies, uint32_t missing, Cut& cut) {
  const auto consider = [&](std::optional<bool> missing_left) {
    const Boundary found = best_boundary(tallies);
    if (found.purity <= cut.purity || tallies[found.place - 1].rank == missing) return;
    cut.purity = found.purity;
    cut.last_left = tallies[found.place - 1].rank;
    cut.first_right = tallies[found.place].rank;
    cut.missing_left = missing_left;
  };
  if (tallies.back().rank != missing) return consider(std::nullopt);
  consider(false);
  std::ranges::rotate(tallies, std::ranges::lower_bound(tallies, missing, {}, &Tally::rank));
  consider(true);
}

}  // namespace workings
