#include "models/trees/splitter.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace workings {
namespace {

constexpr uint32_t no_slot = UINT32_MAX;
// Counting pays while its table has at most this many cells for each sample.
constexpr size_t cells_per_sample = 2;
constexpr size_t most_to_insert = 16;

constexpr uint64_t one_row = uint64_t{1} << 32;

// Eight places are found before any is stored to, since a load may have to wait for every store's
// address.
template <class PlaceOf>
void add_counts(size_t size, const uint64_t* counts, uint64_t* sums, const PlaceOf& place_of) {
  size_t i = 0;
  for (; i + 8 <= size; i += 8) {
    std::array<size_t, 8> places{};
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; ++k) places[k] = place_of(i + k);
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; ++k) sums[places[k]] += counts[i + k];
  }
  for (; i < size; ++i) sums[place_of(i)] += counts[i];
}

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

Splitter::Splitter(size_t rows, size_t classes, Criterion criterion, size_t min_leaf,
                   bool whole_weights)
    : classes_(classes),
      criterion_(criterion),
      min_leaf_(min_leaf),
      in_integers_(whole_weights && classes > 0),
      slots_(rows),
      amounts_(classes == 0 ? rows : 0),
      counts_(in_integers_ ? rows : 0),
      slot_of_class_(classes, no_slot),
      ranks_(rows),
      keys_(rows),
      spare_keys_(rows),
      cells_(in_integers_ ? 0 : cells_per_sample * rows),
      counted_(in_integers_ ? cells_per_sample * rows : 0),
      tallies_(rows + 1),
      sums_(classes + 1),
      right_purities_(rows) {}

bool Splitter::begin(std::span<const Sample> samples) {
  samples_ = samples;
  weight_ = 0;
  return classes_ == 0 ? begin_amounts() : begin_classes();
}

bool Splitter::begin_amounts() {
  // From the first target, so that equal targets have exactly their own mean.
  const double first = samples_[0].target;
  double sum = 0;
  bool differ = false;
  for (const Sample& sample : samples_) {
    weight_ += sample.weight;
    sum += sample.weight * (sample.target - first);
    differ |= sample.target != first;
  }
  mean_ = first + sum / weight_;
  for (size_t i = 0; i < samples_.size(); ++i)
    amounts_[i] = samples_[i].weight * (samples_[i].target - mean_);
  totals_.assign(1, 0);
  return differ;
}

bool Splitter::begin_classes() {
  for (const uint32_t label : class_in_slot_) slot_of_class_[label] = no_slot;
  class_in_slot_.clear();
  const std::span<const Sample> samples = samples_;
  uint32_t* const slot_of = slot_of_class_.data();
  uint32_t* const slots = slots_.data();
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto label = static_cast<int32_t>(samples[i].target);
    if (slot_of[label] == no_slot) [[unlikely]] {
      slot_of[label] = static_cast<uint32_t>(class_in_slot_.size());
      class_in_slot_.push_back(label);
    }
    slots[i] = slot_of[label];
  }
  totals_.assign(class_in_slot_.size(), 0);
  if (in_integers_) {
    uint64_t* const counts = counts_.data();
    for (size_t i = 0; i < samples.size(); ++i)
      counts[i] = one_row + static_cast<int32_t>(samples[i].weight);
    add_counts(samples.size(), counts, counted_.data(), [=](size_t i) { return slots[i]; });
    for (size_t slot = 0; slot < totals_.size(); ++slot)
      totals_[slot] = static_cast<uint32_t>(std::exchange(counted_[slot], 0));
  } else {
    for (size_t i = 0; i < samples.size(); ++i) totals_[slots[i]] += samples[i].weight;
  }
  for (const double total : totals_) weight_ += total;
  return totals_.size() > 1;
}

std::span<const LeafValue> Splitter::leaf_values() {
  leaf_.clear();
  if (classes_ == 0) leaf_.push_back({0, mean_});
  for (size_t slot = 0; slot < class_in_slot_.size(); ++slot)
    leaf_.push_back({class_in_slot_[slot], totals_[slot] / weight_});
  std::ranges::sort(leaf_, {}, &LeafValue::output);
  return leaf_;
}

double Splitter::purity_of(std::span<const double> amounts, double weight) const {
  const bool by_entropy = criterion_ == Criterion::entropy;
  double sum = 0;
  for (const double amount : amounts) sum += by_entropy ? x_log_x(amount) : amount * amount;
  return by_entropy ? sum - x_log_x(weight) : sum / weight;
}

double Splitter::gain(const Cut& cut) const {
  return (cut.purity - purity_of(totals_, weight_)) / weight_;
}

std::span<Splitter::Tally> Splitter::tally_in_integers(Range ranks) {
  const auto slots = static_cast<uint32_t>(totals_.size());
  add_counts(samples_.size(), counts_.data(), counted_.data(),
             [=, rank = ranks_.data(), slot = slots_.data()](size_t i) {
               return (rank[i] - ranks.begin) * slots + slot[i];
             });
  // Most cells are empty, so they are sieved 64 at a time.
  const size_t cells = ranks.size() * slots;
  Tally* end = tallies_.data();
  for (size_t first = 0; first < cells; first += 64) {
    uint64_t* const block = &counted_[first];
    uint64_t filled = 0;
    for (size_t i = std::min<size_t>(64, cells - first); i-- > 0;)
      filled = 2 * filled + (block[i] != 0);
    for (; filled != 0; filled &= filled - 1) {
      const auto cell = static_cast<uint32_t>(first + std::countr_zero(filled));
      const uint64_t count = std::exchange(counted_[cell], 0);
      const double weight = static_cast<uint32_t>(count);
      *end++ = {static_cast<uint32_t>(ranks.begin) + cell / slots, cell % slots,
                static_cast<uint32_t>(count / one_row), weight, weight};
    }
  }
  return {tallies_.data(), end};
}

std::span<Splitter::Tally> Splitter::tally_by_counting(Range ranks) {
  if (in_integers_) return tally_in_integers(ranks);
  const auto slots = static_cast<uint32_t>(totals_.size());
  for (size_t i = 0; i < samples_.size(); ++i) {
    Cell& cell = cells_[(ranks_[i] - ranks.begin) * slots + slots_[i]];
    cell = {cell.weight + samples_[i].weight, cell.amount + amount_of(i), cell.rows + 1};
  }
  Cell* cell = cells_.data();
  Tally* end = tallies_.data();
  for (auto rank = static_cast<uint32_t>(ranks.begin); rank < ranks.end; ++rank) {
    for (uint32_t slot = 0; slot < slots; ++slot, ++cell) {
      *end = {rank, slot, cell->rows, cell->weight, cell->amount};
      end += cell->rows > 0 ? 1 : 0;
      *cell = {};
    }
  }
  return {tallies_.data(), end};
}

std::span<Splitter::Tally> Splitter::tally_by_sorting(Range ranks) {
  const size_t count = samples_.size();
  const auto key_of = [&](size_t i) { return (ranks_[i] - ranks.begin) << 32 | i; };
  if (count <= most_to_insert) {
    // Each key's place is the number below it, which takes no branch.
    for (size_t i = 0; i < count; ++i) spare_keys_[i] = key_of(i);
    for (size_t i = 0; i < count; ++i) {
      size_t place = 0;
      for (size_t j = 0; j < count; ++j) place += spare_keys_[j] < spare_keys_[i] ? 1 : 0;
      keys_[place] = spare_keys_[i];
    }
  } else {
    // A radix sort, with about as many buckets as samples.
    for (size_t i = 0; i < count; ++i) keys_[i] = key_of(i);
    const size_t bits = std::bit_width(ranks.size() - 1);
    const size_t digit = divide_up(bits, divide_up(bits, std::bit_width(count) + 1));
    for (size_t shift = 32; shift < 32 + bits; shift += digit) {
      const auto bucket = [&](uint64_t key) { return key >> shift & ((size_t{1} << digit) - 1); };
      buckets_.assign(size_t{1} << digit, 0);
      for (size_t i = 0; i < count; ++i) ++buckets_[bucket(keys_[i])];
      std::exclusive_scan(buckets_.begin(), buckets_.end(), buckets_.begin(), 0U);
      for (size_t i = 0; i < count; ++i) spare_keys_[buckets_[bucket(keys_[i])]++] = keys_[i];
      keys_.swap(spare_keys_);
    }
  }
  for (size_t place = 0; place < count; ++place) {
    const auto i = static_cast<uint32_t>(keys_[place]);
    tallies_[place] = {ranks_[i], slots_[i], 1, samples_[i].weight, amount_of(i)};
  }
  return {tallies_.data(), count};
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
  Range places{enough_for_a_leaf(tallies.begin()),
               tallies.size() - enough_for_a_leaf(tallies.rbegin())};
  if (places.begin > places.end++) return {};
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

bool Splitter::search(const RankedColumn& column, uint32_t feature, Cut& best) {
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  std::visit(
      [&, own = ranks_.data()](const auto& ranks) {
        uint32_t low = UINT32_MAX;
        uint32_t high = 0;
        const auto* of_row = ranks.data();
        for (size_t i = 0; i < samples_.size(); ++i) {
          const uint32_t rank = own[i] = of_row[samples_[i].row];
          low = std::min(low, rank);
          high = std::max(high, rank);
        }
        lowest = low;
        highest = high;
      },
      column.ranks);
  if (lowest == highest) return false;
  const Range ranks{lowest, size_t{highest} + 1};
  const std::span<Tally> tallies =
      ranks.size() * totals_.size() <= cells_per_sample * samples_.size() ? tally_by_counting(ranks)
                                                                          : tally_by_sorting(ranks);
  const double before = best.purity;
  if (column.categorical) {
    cut_levels(tallies, column.missing(), best);
  } else {
    cut_numbers(tallies, column.missing(), best);
  }
  if (best.purity > before) best.feature = feature;
  return true;
}

}  // namespace workings
