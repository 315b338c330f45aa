#include "features/target_evidence.h"

#include <map>
#include <set>

#include "features/outliers.h"

namespace workings {
namespace {

using RowFlags = std::vector<bool>;

// Drops each finite bound for which `are_real` holds. That gets a flag for each row beyond the
// bound.
template <class AreReal>
Bounds without_real_ends(Bounds inliers, const std::vector<double>& values,
                         const AreReal& are_real) {
  const auto is_real = [&](Bounds end) {
    if (end == Bounds{}) return false;
    RowFlags beyond;
    for (const double x : values) beyond.push_back(!std::isnan(x) && !end.contains(x));
    return are_real(beyond);
  };
  return {is_real({.low = inliers.low}) ? -HUGE_VAL : inliers.low,
          is_real({.high = inliers.high}) ? HUGE_VAL : inliers.high};
}

// Whether the group's classes differ from the other rows', by a G-test of each class against the
// rest at about four standard errors.
bool differ_in_class(const RowFlags& group, const std::vector<double>& classes) {
  std::map<double, std::pair<double, double>> counts;  // in the group, and in all
  double size = 0;
  double rows = 0;
  for (size_t row = 0; row < classes.size(); ++row) {
    if (std::isnan(classes[row])) continue;
    counts[classes[row]].first += group[row] ? 1 : 0;
    ++counts[classes[row]].second;
    size += group[row] ? 1 : 0;
    ++rows;
  }
  const auto term = [&](double found, double all) {
    return found > 0 ? 2 * found * std::log(found * rows / (size * all)) : 0;
  };
  return size > 1 && std::ranges::any_of(counts, [&](const auto& own) {
           const auto [found, all] = own.second;
           return term(found, all) + term(size - found, rows - all) > 16;
         });
}

// R², the squared correlation, over the rows that have both values.
double explained_variance(const std::vector<double>& xs, const std::vector<double>& ys) {
  const auto has_both = [&](size_t row) { return !std::isnan(xs[row] + ys[row]); };
  Moments x;
  Moments y;
  for (size_t row = 0; row < ys.size(); ++row) {
    if (!has_both(row)) continue;
    x.add(xs[row]);
    y.add(ys[row]);
  }
  double sum = 0;
  for (size_t row = 0; row < ys.size(); ++row) {
    if (has_both(row)) sum += (xs[row] - x.mean()) * (ys[row] - y.mean());
  }
  return std::pow(sum / (x.count() * x.deviation() * y.deviation()), 2);
}

// Whether the group's rows, and only they, have certain categories.
bool categories_single_out(const RowFlags& group, const Column& column) {
  constexpr size_t min_rows = 5;
  std::map<uint64_t, std::pair<size_t, size_t>> counts;  // outside the group, and in it
  for (size_t row = 0; const uint64_t key : column.keys())
    ++(group[row++] ? counts[key].second : counts[key].first);
  return std::ranges::all_of(counts, [](const auto& own) {
    const auto [outside, inside] = own.second;
    return inside == 0 || (outside == 0 && inside >= min_rows);
  });
}

// Whether each of the group's rows is extreme in this column too, and not by a sentinel.
bool numbers_single_out(const RowFlags& group, const std::vector<double>& values) {
  Moments others;
  for (size_t row = 0; row < values.size(); ++row) {
    if (!group[row] && !std::isnan(values[row])) others.add(values[row]);
  }
  const double range = others.highest() - others.lowest();
  for (size_t row = 0; row < values.size(); ++row) {
    const double x = values[row];
    const bool is_extreme = x > others.highest() + range || x < others.lowest() - range;
    if (group[row] && (!is_extreme || is_sentinel(x))) return false;
  }
  return range > 0;
}

}  // namespace

bool is_sorted_by_class(const TargetValues& target) {
  std::vector<double> runs = target.values;
  std::erase_if(runs, [](double value) { return std::isnan(value); });
  const size_t rows = runs.size();
  runs.erase(std::ranges::unique(runs).begin(), runs.end());
  return target.are_classes && rows >= 5 * runs.size() &&
         runs.size() <= std::set(runs.begin(), runs.end()).size() + 2;
}

bool is_noisy_function_of(const TargetValues& target, const std::vector<double>& column) {
  if (target.are_classes || !(explained_variance(column, target.values) > 0.8)) return false;
  std::map<double, double> by_column;
  for (size_t row = 0; row < column.size(); ++row) {
    if (!std::isnan(column[row] + target.values[row])) by_column[column[row]] = target.values[row];
  }
  const auto value = &std::pair<const double, double>::second;
  return !std::ranges::is_sorted(by_column, std::less{}, value) &&
         !std::ranges::is_sorted(by_column, std::greater{}, value);
}

Bounds unexplained_by_target(Bounds inliers, const std::vector<double>& column,
                             const TargetValues& target) {
  return without_real_ends(inliers, column, [&](const RowFlags& group) {
    if (target.are_classes) return differ_in_class(group, target.values);
    const double fraction = explained_variance({group.begin(), group.end()}, target.values);
    return fraction > 0.25 && fraction * static_cast<double>(target.values.size()) > 16;
  });
}

Bounds unexplained_by_inputs(Bounds inliers, const Table& table, size_t target_column) {
  const std::vector<double> values = table.columns[target_column].numbers();
  Moments usual;
  for (const double value : values) {
    if (inliers.contains(value)) usual.add(value);
  }
  // A column such as "dropped out" also singles out the rows where a sentinel means missing.
  const auto is_surely_missing = [&](double value) {
    return is_sentinel(value) && (value < 0 || value > 50 * usual.highest());
  };
  return without_real_ends(inliers, values, [&](const RowFlags& group) {
    for (size_t row = 0; row < values.size(); ++row) {
      if (group[row] && is_surely_missing(values[row])) return false;
    }
    return std::ranges::any_of(all_columns(table), [&](size_t c) {
      if (c == target_column) return false;
      const Column& column = table.columns[c];
      return column.is_categorical() ? categories_single_out(group, column)
                                     : numbers_single_out(group, column.numbers());
    });
  });
}

}  // namespace workings
