#include "features/time_effects.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/parallel.h"
#include "features/additive.h"
#include "features/out_of_fold.h"

namespace workings {
namespace {

constexpr double days_a_year = 365;
constexpr size_t periods = 8;  // into which the rows are cut, to see whether a trend is steady

struct Line {
  double slope;
  double r2;
};

Line fit_line(std::span<const double> xs, std::span<const double> ys) {
  const Moments x = Moments::of(xs);
  const Moments y = Moments::of(ys);
  double covariance = 0;
  for (size_t i = 0; i < xs.size(); ++i)
    covariance += (xs[i] - x.mean()) * (ys[i] - y.mean()) / x.count();
  return {covariance / std::pow(x.deviation(), 2),
          std::pow(covariance / (x.deviation() * y.deviation()), 2)};
}

std::vector<size_t> quantile_bins(const std::vector<double>& values, size_t bins) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<size_t> levels;
  for (const double value : values) {
    const size_t rank = std::ranges::lower_bound(sorted, value) - sorted.begin();
    levels.push_back(rank * bins / values.size());
  }
  return levels;
}

// An additive model's terms: a line in time, then some cycles, then the other inputs.
class TimeStudy {
 public:
  TimeStudy(const Schema& schema, const Table& table, size_t input, const FittingRows& fitting) {
    constexpr size_t max_cells = 1'000'000;
    const std::vector<size_t> columns = input_columns(schema, table);
    const Column& column = table.columns[columns[input]];
    const Bounds inliers = schema.numeric_transform(input).inliers;
    std::ranges::copy_if(fitting.rows, std::back_inserter(rows),
                         [&](Row row) { return inliers.contains(column.number(row)); });
    // Evenly spaced rows might all fall on one weekday.
    Random(0, Stream::sample).shuffle(std::span(rows));
    rows.resize(
        std::min(rows.size(), std::clamp<size_t>(max_cells / columns.size(), 1000, 20'000)));
    std::ranges::stable_sort(rows, {}, [&](Row row) { return column.number(row); });
    times = column.numbers(rows);
    if (rows.empty()) return;
    terms.push_back(term_for(schema.inputs[input], column, rows));
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i == input || !take_parameters(std::max<size_t>(1, schema.level_count(i)))) continue;
      terms.push_back(term_for(schema.inputs[i], table.columns[columns[i]], rows));
      terms.back().compresses = !terms.back().compressed.empty();
      // A year or a serial number is the time again, and would take a part of its slope.
      if (correlation_with_time(terms.back()) > 0.99) terms.pop_back();
    }
  }

  double span() const { return times.empty() ? 0 : times.back() - times.front(); }

  // Adds a term for each cycle that the dates cover. The year counts from this many days.
  void add_cycles(double min_days_for_year) {
    for (const auto& [cycle, min_days] : {std::pair{Cycle::time_of_day, 1.5},
                                          {Cycle::weekday, 13.0},
                                          {Cycle::month, min_days_for_year}}) {
      if (span() < min_days) continue;
      AdditiveTerm term;
      for (const double time : times)
        term.levels.push_back(static_cast<size_t>(position_in(cycle, time)));
      cycles.push_back(cycle);
      terms.insert(terms.begin() + std::ssize(cycles), std::move(term));
    }
  }

  // Lets the other numeric inputs have curved effects, which would else pass for moves of the
  // level.
  void add_curves() {
    const size_t bins = std::clamp<size_t>(rows.size() / 12, 2, 32);
    for (size_t t = 1, count = terms.size(); t < count; ++t) {
      // The curve of an input that goes with the time would be the level itself.
      if (!terms[t].raw.empty() && !(correlation_with_time(terms[t]) > 0.9) &&
          take_parameters(bins))
        terms.push_back({.levels = quantile_bins(terms[t].raw, bins)});
    }
  }

  Rows rows;  // by time
  std::vector<double> times;
  std::vector<AdditiveTerm> terms;
  std::vector<Cycle> cycles;

 private:
  double correlation_with_time(const AdditiveTerm& term) const {
    return term.raw.empty() ? 0 : std::sqrt(fit_line(times, term.raw).r2);
  }

  // With many parameters for its rows, the model would explain any target away.
  bool take_parameters(size_t count) {
    if (5 * (parameters_ + count) > rows.size()) return false;
    parameters_ += count;
    return true;
  }

  size_t parameters_ = 0;
};

std::vector<double> period_means(std::span<const double> values) {
  std::vector<double> means;
  for (size_t period = 0; period < periods; ++period) {
    const auto [begin, end] = shard_range(values.size(), period, periods);
    means.push_back(Moments::of(values.subspan(begin, end - begin)).mean());
  }
  return means;
}

// The days of the year whose residuals are far from 0, even without the year in which they are
// furthest. Each date counts once, however many rows it has.
std::set<size_t> find_special_days(std::span<const double> times,
                                   std::span<const double> residuals) {
  constexpr double min_standard_errors = 4.5;  // since 366 days are tested
  constexpr size_t max_days = 16;
  std::map<double, Moments> dates;
  for (size_t r = 0; r < times.size(); ++r) dates[std::floor(times[r])].add(residuals[r]);
  Moments all;
  std::map<size_t, Moments> days;
  for (const auto& [date, own] : dates) {
    all.add(own.mean());
    days[static_cast<size_t>(position_in(Cycle::day_of_year, date))].add(own.mean());
  }
  std::multimap<double, size_t, std::greater<>> by_size;
  for (const auto& [day, years] : days) {
    const double furthest = years.mean() > 0 ? years.highest() : years.lowest();
    const double others = std::abs(years.mean() * years.count() - furthest) / (years.count() - 1);
    if (years.count() > 1 &&
        others * std::sqrt(years.count()) > min_standard_errors * all.deviation())
      by_size.emplace(others, day);
  }
  std::set<size_t> special;
  for (const auto& [size, day] : by_size) {
    if (special.size() < max_days) special.insert(day);
  }
  return special;
}

}  // namespace

Seasons find_seasons(const Schema& schema, const Table& table, size_t input,
                     const FittingRows& fitting) {
  constexpr size_t max_classes = 4;
  TimeStudy study(schema, table, input, fitting);
  study.add_cycles(days_a_year);
  if (study.cycles.empty()) return {};
  const EncodedTargets targets(fitting, max_classes);
  std::set<Cycle> found;
  std::set<size_t> special;
  for (size_t t = 0; t < targets.size(); ++t) {
    std::vector<double> values;
    for (const Row row : study.rows) values.push_back(targets.value(row, t));
    const AdditiveModel model(study.terms, values);
    for (size_t c = 0; c < study.cycles.size(); ++c) {
      if (model.levels_differ(study.terms[1 + c])) found.insert(study.cycles[c]);
    }
    special.merge(find_special_days(study.times, model.residuals()));
  }
  if (found.contains(Cycle::month) || !special.empty()) found.insert(Cycle::day_of_year);
  return {{found.begin(), found.end()}, {special.begin(), special.end()}};
}

LevelOverTime study_level(const Schema& schema, const Table& table, size_t input,
                          const FittingRows& fitting, Link link) {
  constexpr size_t min_times = 5;
  // A single step up reaches an R² of 0.76 at most.
  constexpr double min_r2 = 0.8;
  constexpr double min_chi_squared = 30;  // of the periods' means: a significance level of 0.0001
  constexpr double two_years = 2 * days_a_year - 31;  // as the first days of 24 months span
  TimeStudy study(schema, table, input, fitting);
  if (study.rows.size() < 2 * periods ||
      std::set(study.times.begin(), study.times.end()).size() < min_times)
    return {};
  study.add_curves();
  // Seasons can be told from a trend once a month has come round again.
  if (schema.inputs[input].dates) study.add_cycles(days_a_year + 30);
  std::vector<double> values;
  for (const Row row : study.rows) values.push_back(fitting.labels.targets[row]);
  const Scaling scaling = Moments::of(values).scaling(Scale::zscore);
  const AdditiveModel model(study.terms, values);
  // In less than two years, the slope rests on the months that came round again.
  bool has_slope = model.has_clear_slope(study.terms[0]);
  if (std::ranges::count(study.cycles, Cycle::month) > 0 && study.span() < two_years) {
    std::vector<AdditiveTerm> others(study.terms.begin() + 1, study.terms.end());
    has_slope = model.is_clearly_better_than({others, values});
  }
  for (size_t r = 0; r < values.size(); ++r)
    values[r] = scaling.undo(study.terms[0].fitted[r] + model.residuals()[r]);

  // Neighbouring rows have similar errors, so steadiness is judged on the means of long periods.
  const std::vector<double> times = period_means(study.times);
  std::vector<double> levels = period_means(values);
  const double explained =
      std::pow(Moments::of(levels).deviation() / Moments::of(values).deviation(), 2);
  // What the additive model misses of the other inputs, such as interactions, shows as small moves.
  const bool is_large = Moments::of(levels).deviation() > 0.1 * scaling.spread;
  for (double& level : levels)
    level = link == Link::log ? std::log(level / scaling.centre) : level - scaling.centre;
  if (!std::ranges::all_of(levels, [](double level) { return std::isfinite(level); })) return {};
  const Line whole = fit_line(times, levels);
  const Line recent =
      fit_line(std::span(times).last(periods / 2), std::span(levels).last(periods / 2));
  const bool is_steady = has_slope && whole.r2 >= min_r2 && recent.slope / whole.slope > 0.25;
  // Between one and two years, the level would swallow the seasons that the model is to learn.
  const bool has_own_level =
      !schema.inputs[input].dates || study.span() < days_a_year || study.span() >= two_years;
  const bool moves = is_large && static_cast<double>(values.size() - 2 * periods) * explained >
                                     min_chi_squared * (1 - explained);
  const bool wanders = !fitting.labels.times.empty() && has_own_level && moves;
  if (!is_steady && !wanders) return {.is_constant = !moves};

  Trend trend{.input = input, .slope = is_steady ? whole.slope : 0};
  for (size_t period = 0; period < periods; ++period) {
    if (period > 0 && times[period] <= trend.times.back()) continue;
    trend.times.push_back(times[period]);
    trend.levels.push_back(levels[period]);
  }
  return {trend};
}

}  // namespace workings
