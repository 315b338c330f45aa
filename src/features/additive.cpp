#include "features/additive.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "features/levels.h"

namespace workings {
namespace {

using Values = std::vector<double>;

constexpr double clear_evidence = 16;  // as a likelihood-ratio statistic

Values standardised(Values values) {
  const Scaling scaling = Moments::of(values).scaling(Scale::zscore);
  for (double& value : values) value = scaling.apply(value);
  return values;
}

double mean_product(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size());
}

}  // namespace

AdditiveTerm term_for(const InputColumn& input, const Column& column, const Rows& rows) {
  AdditiveTerm term;
  if (input.type() != ColumnType::numeric) {
    const Categories* categories = categories_of(input.transform);
    if (categories == nullptr ||
        categories->levels.size() > std::max(RawFeatures::max_levels, rows.size() / 10))
      return {.levels = std::vector<size_t>(rows.size())};
    LevelMatcher matcher(*categories);
    for (const Row row : rows)
      term.levels.push_back(matcher.level_of(column, row).value_or(categories->levels.size()));
    return term;
  }
  const NumericTransform& transform = input.numeric_transform();
  for (const double cell : column.numbers(rows)) {
    term.raw.push_back(transform.inliers.contains(cell) ? cell : transform.fill);
    if (transform.asinh) term.compressed.push_back(transform.apply(cell));
  }
  term.raw = standardised(std::move(term.raw));
  term.compressed = standardised(std::move(term.compressed));
  return term;
}

AdditiveModel::AdditiveModel(std::vector<AdditiveTerm>& terms, Values targets)
    : terms_(terms), residuals_(standardised(std::move(targets))) {
  constexpr size_t max_sweeps = 30;
  for (AdditiveTerm& term : terms_) term.fitted.assign(residuals_.size(), 0);
  double error = HUGE_VAL;
  for (size_t sweep = 0; sweep < max_sweeps && mean_squared_error() < 0.999 * error; ++sweep) {
    error = mean_squared_error();
    for (AdditiveTerm& term : terms_) refit(term, false);
  }
}

void AdditiveModel::choose_forms() {
  for (size_t sweep = 0; sweep < 3; ++sweep) {
    for (AdditiveTerm& term : terms_) refit(term, true);
  }
}

bool AdditiveModel::has_clear_slope(const AdditiveTerm& term) const {
  const double error = mean_squared_error();
  return is_gain(error + mean_product(term.fitted, term.fitted), error, clear_evidence);
}

bool AdditiveModel::is_clearly_better_than(const AdditiveModel& other) const {
  return is_gain(other.mean_squared_error(), mean_squared_error(), clear_evidence);
}

bool AdditiveModel::levels_differ(const AdditiveTerm& term) const {
  const auto freedom =
      static_cast<double>(std::set(term.levels.begin(), term.levels.end()).size() - 1);
  const double chi_squared = freedom + 3 * std::sqrt(2 * freedom) + 6;
  // The fitted means have used up some of the residuals' degrees of freedom.
  const auto rows = static_cast<double>(residuals_.size());
  const double error = mean_squared_error();
  return rows > 2 * (freedom + 1) && is_gain(error + mean_product(term.fitted, term.fitted), error,
                                             chi_squared * rows / (rows - 2 * (freedom + 1)));
}

double AdditiveModel::mean_squared_error() const { return mean_product(residuals_, residuals_); }

bool AdditiveModel::is_gain(double before, double after, double evidence) const {
  constexpr double rounding = 1e-12;
  return static_cast<double>(residuals_.size()) * (before - after) > evidence * (after + rounding);
}

void AdditiveModel::refit(AdditiveTerm& term, bool may_change_form) {
  std::ranges::transform(residuals_, term.fitted, residuals_.begin(), std::plus());
  if (may_change_form && !term.compressed.empty()) {
    const auto error_with = [&](bool compresses) {
      const double slope = mean_product(compresses ? term.compressed : term.raw, residuals_);
      return mean_squared_error() - slope * slope;
    };
    if (is_gain(error_with(term.compresses), error_with(!term.compresses), clear_evidence))
      term.compresses = !term.compresses;
  }
  term.raw.empty() ? fit_level_means(term) : fit_line(term);
  std::ranges::transform(residuals_, term.fitted, residuals_.begin(), std::minus());
}

void AdditiveModel::fit_line(AdditiveTerm& term) const {
  const Values& x = term.compresses ? term.compressed : term.raw;
  const double slope = mean_product(x, residuals_);
  std::ranges::transform(x, term.fitted.begin(), [&](double value) { return slope * value; });
}

void AdditiveModel::fit_level_means(AdditiveTerm& term) const {
  std::vector<std::pair<double, double>> sums(std::ranges::max(term.levels) + 1);
  for (size_t r = 0; r < residuals_.size(); ++r) {
    sums[term.levels[r]].first += residuals_[r];
    ++sums[term.levels[r]].second;
  }
  for (size_t r = 0; r < residuals_.size(); ++r)
    term.fitted[r] = sums[term.levels[r]].first / sums[term.levels[r]].second;
}

}  // namespace workings
