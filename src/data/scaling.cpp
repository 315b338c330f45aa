#include "data/scaling.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace workings {
namespace {

// The value that has `before` others before it, among all the ranks' sorted ones. It is found by
// halving the doubles, which are in the order of their bits once the negative ones are turned
// round.
double value_after(size_t before, std::span<const double> sorted, const Ranks& ranks) {
  constexpr uint64_t sign = uint64_t{1} << 63;
  const auto value_of = [](uint64_t key) {
    return std::bit_cast<double>(key >= sign ? key - sign : ~key);
  };
  uint64_t low = ~std::bit_cast<uint64_t>(-HUGE_VAL);
  for (uint64_t high = ~low; low < high;) {
    const uint64_t middle = std::midpoint(low, high);
    const size_t own = std::ranges::upper_bound(sorted, value_of(middle)) - sorted.begin();
    if (ranks.total(own) > before) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return value_of(low) + 0.0;  // never −0
}

}  // namespace

void Moments::add(double value, double count) {
  if (count == 0) return;
  lowest_ = count_ == 0 ? value : std::min(lowest_, value);
  highest_ = count_ == 0 ? value : std::max(highest_, value);
  count_ += count;
  const double gap = value - mean_;
  mean_ += gap * (count / count_);
  squares_ += count * gap * (value - mean_);
}

void Moments::pool(std::span<Moments> columns, const Ranks& ranks) {
  if (ranks.is_alone()) return;
  std::vector<double> sums;
  std::vector<double> reaches;
  for (const Moments& own : columns) {
    sums.insert(sums.end(), {own.count_, own.count_ * own.mean_});
    reaches.push_back(own.count_ > 0 ? -own.lowest_ : -HUGE_VAL);
    reaches.push_back(own.count_ > 0 ? own.highest_ : -HUGE_VAL);
  }
  ranks.sum(sums);
  ranks.largest(reaches);
  std::vector<double> squares(columns.size());
  for (size_t c = 0; c < columns.size(); ++c) {
    if (sums[2 * c] == 0) continue;
    const Moments own = columns[c];
    Moments& all = columns[c];
    all.count_ = sums[2 * c];
    all.lowest_ = -reaches[2 * c];
    all.highest_ = reaches[2 * c + 1];
    all.mean_ = std::clamp(sums[2 * c + 1] / all.count_, all.lowest_, all.highest_);
    squares[c] = own.squares_ + own.count_ * (own.mean_ - all.mean_) * (own.mean_ - all.mean_);
  }
  ranks.sum(squares);
  for (size_t c = 0; c < columns.size(); ++c) columns[c].squares_ = squares[c];
}

double Moments::deviation() const { return count_ == 0 ? 0 : std::sqrt(squares_ / count_); }

bool Moments::is_constant() const {
  return deviation() <= 4 * std::numeric_limits<double>::epsilon() * std::abs(mean_);
}

Scaling Moments::scaling(Scale scale) const {
  if (scale == Scale::none) return {};
  if (is_constant()) return {mean_, 1};
  return scale == Scale::zscore ? Scaling{mean_, deviation()}
                                : Scaling{lowest_, highest_ - lowest_};
}

Scaling Moments::uncentred_scaling(Scale scale) const {
  if (scale == Scale::none || is_constant()) return {};
  return {0, scale == Scale::zscore ? deviation() : std::max(-lowest_, highest_)};
}

double median(std::span<double> values, const Ranks& ranks) {
  if (!ranks.is_alone()) {
    std::ranges::sort(values);
    const size_t count = ranks.total(values.size());
    const double lower = value_after((count - 1) / 2, values, ranks);
    return count % 2 == 1 ? lower : std::midpoint(lower, value_after(count / 2, values, ranks));
  }
  const auto middle = values.begin() + static_cast<ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

}  // namespace workings
