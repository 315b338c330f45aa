// Groups a node's samples by value rank and class, by counting or by sorting.
#include "models/trees/splitter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "models/trees/running_median.h"

namespace workings {
namespace {

constexpr uint32_t no_slot = UINT32_MAX;
// Counting beats sorting while its table has at most this many cells per sample.
constexpr size_t cells_per_sample = 2;
constexpr size_t max_quadratic_sort = 16;

constexpr uint64_t one_row = uint64_t{1} << 32;

// Eight indices are computed before any store, because a load may stall until the addresses of all
// earlier stores are known.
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

}  // namespace

Splitter::Splitter(size_t rows, size_t classes, Criterion criterion, size_t min_leaf,
                   bool integer_weights)
    : classes_(classes),
      criterion_(criterion),
      min_leaf_(min_leaf),
      in_integers_(integer_weights && classes > 0),
      slots_(rows),
      residuals_(classes == 0 ? rows : 0),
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

bool Splitter::begin_own(std::span<const Sample> samples) {
  samples_ = samples;
  weight_ = 0;
  return classes_ == 0 ? begin_regression() : begin_classification();
}

bool Splitter::begin_regression() {
  // Summed relative to the first target, so that the mean of equal targets is exact.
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
    residuals_[i] = samples_[i].weight * (samples_[i].target - mean_);
  totals_.assign(1, 0);
  if (criterion_ != Criterion::absolute_error) return differ;
  RunningMedian all;
  for (const Sample& sample : samples_) all.add(sample.target, sample.weight);
  median_ = all.median();
  absolute_error_ = 0;
  for (const Sample& sample : samples_)
    absolute_error_ += sample.weight * std::abs(sample.target - median_);
  return differ;
}

bool Splitter::begin_classification() {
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
  if (classes_ == 0)
    leaf_.push_back({0, criterion_ == Criterion::absolute_error ? median_ : mean_});
  for (size_t slot = 0; slot < class_in_slot_.size(); ++slot)
    leaf_.push_back({class_in_slot_[slot], totals_[slot] / weight_});
  std::ranges::sort(leaf_, {}, &LeafValue::output);
  return leaf_;
}

std::span<Splitter::Tally> Splitter::tally_in_integers(Range ranks) {
  const auto slots = static_cast<uint32_t>(totals_.size());
  add_counts(samples_.size(), counts_.data(), counted_.data(),
             [=, rank = ranks_.data(), slot = slots_.data()](size_t i) {
               return (rank[i] - ranks.begin) * slots + slot[i];
             });
  // Most cells are empty, so a bit mask finds the others, 64 cells at a time.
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
      *end++ = {static_cast<uint32_t>(ranks.begin) + cell / slots,
                cell % slots,
                static_cast<uint32_t>(count / one_row),
                0,
                weight,
                weight};
    }
  }
  return {tallies_.data(), end};
}

std::span<Splitter::Tally> Splitter::tally_by_counting(Range ranks) {
  if (in_integers_) return tally_in_integers(ranks);
  const auto slots = static_cast<uint32_t>(totals_.size());
  for (size_t i = 0; i < samples_.size(); ++i) {
    Cell& cell = cells_[(ranks_[i] - ranks.begin) * slots + slots_[i]];
    cell = {cell.weight + samples_[i].weight, cell.statistic + statistic_of(i), cell.rows + 1};
  }
  Cell* cell = cells_.data();
  Tally* end = tallies_.data();
  for (auto rank = static_cast<uint32_t>(ranks.begin); rank < ranks.end; ++rank) {
    for (uint32_t slot = 0; slot < slots; ++slot, ++cell) {
      *end = {rank, slot, cell->rows, 0, cell->weight, cell->statistic};
      end += cell->rows > 0 ? 1 : 0;
      *cell = {};
    }
  }
  return {tallies_.data(), end};
}

std::span<Splitter::Tally> Splitter::tally_by_sorting(Range ranks) {
  const size_t count = samples_.size();
  const auto key_of = [&](size_t i) { return uint64_t{ranks_[i] - ranks.begin} << 32 | i; };
  if (count <= max_quadratic_sort) {
    // A key's position is the number of smaller keys, which needs no branch.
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
    tallies_[place] = {ranks_[i], slots_[i], 1, i, samples_[i].weight, statistic_of(i)};
  }
  return {tallies_.data(), count};
}

// The ranks are reduced to three, for the values on each side of the threshold and the missing
// ones, so that the usual search has only this threshold to choose.
void Splitter::split_at_random(const RankedColumn& column, Range ranks, Random& random,
                               SplitRecord& split) {
  const uint32_t missing = column.missing();
  const std::span own(ranks_.data(), samples_.size());
  auto highest = static_cast<uint32_t>(ranks.end - 1);
  if (highest == missing) {
    highest = 0;
    for (const uint32_t rank : own) highest = std::max(highest, rank == missing ? 0 : rank);
  }
  const double* values = column.values.data();
  const double threshold = std::lerp(values[ranks.begin], values[highest], random.uniform());
  const auto first_right =
      static_cast<uint32_t>(std::upper_bound(values + std::min<size_t>(ranks.begin + 1, highest),
                                             values + highest, threshold) -
                            values);
  for (uint32_t& rank : own) rank = (rank >= first_right ? 1 : 0) + (rank == missing ? 1 : 0);
  const double before = split.purity;
  split_numeric(tally({0, 3}), 2, split);
  if (!(split.purity > before)) return;
  const bool only_parts_missing = split.first_right == 2;
  split.last_left = only_parts_missing ? highest : first_right - 1;
  split.first_right = only_parts_missing ? missing : first_right;
}

std::span<Splitter::Tally> Splitter::tally(Range ranks) {
  // A median needs each sample by itself, as do other outputs, and counting would merge them.
  if (criterion_ == Criterion::absolute_error || helper_) return tally_by_sorting(ranks);
  return uint64_t{ranks.size()} * totals_.size() <= cells_per_sample * samples_.size()
             ? tally_by_counting(ranks)
             : tally_by_sorting(ranks);
}

bool Splitter::search(const RankedColumn& column, uint32_t feature, SplitRecord& best,
                      Random* random) {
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
  const double before = best.purity;
  if (column.categorical) {
    split_categorical(tally(ranks), column.missing(), best);
  } else if (random != nullptr) {
    split_at_random(column, ranks, *random, best);
  } else {
    split_numeric(tally(ranks), column.missing(), best);
  }
  if (best.purity > before) best.feature = feature;
  return true;
}

}  // namespace workings
