#include "features/outliers.h"

#include <map>

#include "base/strings.h"
#include "table/dates.h"

namespace workings {
namespace {

// An outlier lies beyond the other values by at least this many times their whole range.
constexpr double min_gap = 3;
// Beyond this many times the range, not even the heaviest tail explains it.
constexpr double certain_gap = 1000;
constexpr size_t max_outlying_values = 5;  // at each end
constexpr size_t tail_length = 20;

// The different values at one end of a column, the most extreme first, and how often each occurs.
// Those of the low end are negated, so that both ends are judged alike.
class ColumnEnd {
 public:
  ColumnEnd(std::span<const double> values, double sign) : sign_(sign) {
    std::map<double, size_t> largest;
    double least = -HUGE_VAL;
    for (const double value : values) {
      if (!(sign * value >= least)) continue;
      ++largest[sign * value];
      if (largest.size() <= max_outlying_values + tail_length + 1) continue;
      largest.erase(largest.begin());
      least = largest.begin()->first;
    }
    values_.assign(largest.rbegin(), largest.rend());
  }

  size_t size() const { return values_.size(); }
  double operator[](size_t i) const { return values_[i].first; }

  // Whether the first `count` values are outliers, beside other values that span `range`.
  bool are_outliers(size_t count, double range, double median, size_t rows) const {
    if (count == 0) return true;
    const double gap = ((*this)[count - 1] - (*this)[count]) / range;
    if (!(gap > min_gap)) return false;
    size_t typos = 0;
    size_t cells = 0;
    for (const auto& [value, times] : std::span(values_).first(count)) {
      // Among a few prices, 999 is just another price.
      const bool may_be_sentinel = sign_ < 0 || size() > tail_length || gap > 100;
      typos += may_be_sentinel && is_sentinel(value) ? 0 : times;
      cells += times;
    }
    if (typos == 0) return 2 * cells < rows;
    // Many extreme cells are a group of their own, which a model should learn.
    const size_t max_typos = rows < 20 ? 0 : std::clamp<size_t>(rows / 100, 1, 5);
    return typos <= max_typos && (gap > certain_gap || is_beyond_tail(count, sign_ * median));
  }

  // The bound that excludes the first `count` values: halfway across the gap, or just short of a
  // sentinel, which does not imply that smaller values are wrong.
  double bound(size_t count) const {
    if (count == 0) return sign_ * HUGE_VAL;
    const double fraction = is_sentinel((*this)[count - 1]) ? 0.99 : 0.5;
    return sign_ * (fraction * (*this)[count - 1] + (1 - fraction) * (*this)[count]);
  }

 private:
  // In a Pareto tail, the logarithms of the distances from the median have exponential gaps, whose
  // mean Hill's estimator gives. A gap that would occur in under one column in a thousand is no
  // part of the tail.
  bool is_beyond_tail(size_t count, double median) const {
    constexpr double probability = 1e-3;
    const auto log_distance = [&](size_t i) { return std::log((*this)[i] - median); };
    size_t last = count;
    while (last + 1 < size() && last < count + tail_length && (*this)[last + 1] > median) ++last;
    if (last == count) return false;
    double sum = 0;
    for (size_t i = count; i < last; ++i) sum += log_distance(i) - log_distance(last);
    const auto length = static_cast<double>(last - count);
    return log_distance(count - 1) - log_distance(count) >
           sum * (std::pow(probability, -1 / length) - 1);
  }

  double sign_;
  std::vector<std::pair<double, size_t>> values_;
};

// A quick test that spares most columns the search: outliers leave much of the range empty.
bool has_wide_gap(std::span<const double> values) {
  Bounds range{HUGE_VAL, -HUGE_VAL};
  for (const double x : values) range = {std::min(range.low, x), std::max(range.high, x)};
  if (!(range.width() > 0)) return false;
  const double bins_per_unit = 15 / range.width();
  if (!std::isnormal(bins_per_unit)) return true;
  unsigned occupied = 0;
  for (const double x : values) {
    if (!std::isnan(x)) occupied |= 1U << static_cast<unsigned>((x - range.low) * bins_per_unit);
  }
  const unsigned empty = ~occupied & 0xFFFF;
  return (empty & empty >> 1 & empty >> 2 & empty >> 3) != 0;
}

}  // namespace

bool is_sentinel(double value) {
  std::string digits = format_number(std::abs(value));
  std::erase(digits, '.');
  return std::abs(value) >= 99 && digits.find_first_not_of('9') == std::string::npos;
}

Bounds find_inliers(std::span<const double> values) {
  constexpr size_t min_rows = 5;
  if (!has_wide_gap(values)) return {};
  std::vector<double> present;
  std::ranges::copy_if(values, std::back_inserter(present),
                       [](double x) { return !std::isnan(x); });
  if (present.size() < min_rows) return {};
  const ColumnEnd low(present, -1);
  const ColumnEnd high(present, 1);
  const double middle = median(present);
  Bounds inliers;
  for (size_t below = 0; below <= max_outlying_values && below < low.size(); ++below) {
    for (size_t above = 0; above <= max_outlying_values && above < high.size(); ++above) {
      const double range = high[above] + low[below];
      if (range > 0 && low.are_outliers(below, range, middle, present.size()) &&
          high.are_outliers(above, range, middle, present.size()))
        inliers = {std::max(inliers.low, low.bound(below)),
                   std::min(inliers.high, high.bound(above))};
    }
  }
  return inliers;
}

Text describe_outliers(const Table& table, size_t column, Bounds inliers) {
  if (inliers == Bounds{}) return {};
  const Column& cells = table.columns[column];
  std::vector<Text> outliers;
  Moments others;
  for (size_t row = 0; row < cells.rows(); ++row) {
    const double value = cells.number(row);
    if (inliers.contains(value)) {
      others.add(value);
    } else if (!std::isnan(value)) {
      outliers.push_back(tr("{0} in {1}", cells.text(row), table.row_title(row)));
    }
  }
  const auto formatted = [&](double x) {
    return cells.has_dates() ? Text(format_date(x)) : Text(x);
  };
  return tr("{0} runs from {1} to {2}, except for {3}", table.title(column),
            formatted(others.lowest()), formatted(others.highest()), list_of(outliers, 3));
}

}  // namespace workings
