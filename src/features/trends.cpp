#include "features/trends.h"

#include <algorithm>
#include <numeric>

#include "base/split.h"
#include "features/levels.h"

namespace workings {
namespace {

using Values = std::vector<double>;

// "Clearly" is a likelihood-ratio statistic above this, as for a slope four standard errors from 0.
constexpr double clear_evidence = 16;

// One column's part in an additive model of the target.
struct AdditiveTerm {
  Values raw;         // standardised; or, for a categorical column, empty
  Values compressed;  // likewise, if the column has a heavy tail
  std::vector<size_t> levels;
  bool compresses = false;
  Values fitted;
};

Values standardised(Values values) {
  const Scaling scaling = Moments::of(values).scaling(Scale::zscore);
  for (double& value : values) value = scaling.apply(value);
  return values;
}

double mean_product(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size());
}

// Fitted by backfitting: each term in turn is fitted to the partial residuals of the others.
class AdditiveModel {
 public:
  AdditiveModel(std::vector<AdditiveTerm>& terms, Values targets)
      : terms_(terms), residuals_(standardised(std::move(targets))) {
    constexpr size_t max_sweeps = 30;
    for (AdditiveTerm& term : terms_) term.fitted.assign(residuals_.size(), 0);
    double error = HUGE_VAL;
    for (size_t sweep = 0; sweep < max_sweeps && mean_squared_error() < 0.999 * error; ++sweep) {
      error = mean_squared_error();
      for (AdditiveTerm& term : terms_) refit(term, false);
    }
  }

  // Lets each term switch between raw and compressed, if the other form is clearly better.
  void choose_forms() {
    for (size_t sweep = 0; sweep < 3; ++sweep) {
      for (AdditiveTerm& term : terms_) refit(term, true);
    }
  }

  bool has_clear_slope(const AdditiveTerm& term) const {
    return is_clear_gain(mean_squared_error() + mean_product(term.fitted, term.fitted),
                         mean_squared_error());
  }

  bool is_clearly_better_than(const AdditiveModel& other) const {
    return is_clear_gain(other.mean_squared_error(), mean_squared_error());
  }

 private:
  double mean_squared_error() const { return mean_product(residuals_, residuals_); }

  bool is_clear_gain(double before, double after) const {
    constexpr double rounding = 1e-12;
    const auto rows = static_cast<double>(residuals_.size());
    return rows * (before - after) > clear_evidence * (after + rounding);
  }

  void refit(AdditiveTerm& term, bool may_change_form) {
    std::ranges::transform(residuals_, term.fitted, residuals_.begin(), std::plus());
    if (may_change_form && !term.compressed.empty()) {
      const auto error_with = [&](bool compresses) {
        const double slope = mean_product(compresses ? term.compressed : term.raw, residuals_);
        return mean_squared_error() - slope * slope;
      };
      if (is_clear_gain(error_with(term.compresses), error_with(!term.compresses)))
        term.compresses = !term.compresses;
    }
    term.raw.empty() ? fit_level_means(term) : fit_line(term);
    std::ranges::transform(residuals_, term.fitted, residuals_.begin(), std::minus());
  }

  void fit_line(AdditiveTerm& term) const {
    const Values& x = term.compresses ? term.compressed : term.raw;
    const double slope = mean_product(x, residuals_);
    std::ranges::transform(x, term.fitted.begin(), [&](double value) { return slope * value; });
  }

  void fit_level_means(AdditiveTerm& term) const {
    std::vector<std::pair<double, double>> sums(std::ranges::max(term.levels) + 1);
    for (size_t r = 0; r < residuals_.size(); ++r) {
      sums[term.levels[r]].first += residuals_[r];
      ++sums[term.levels[r]].second;
    }
    for (size_t r = 0; r < residuals_.size(); ++r)
      term.fitted[r] = sums[term.levels[r]].first / sums[term.levels[r]].second;
  }

  std::vector<AdditiveTerm>& terms_;
  Values residuals_;
};

// Evenly spaced rows, and those at the ends of each heavy tail, where the two forms differ most.
Rows evidence_rows(const Schema& schema, const Table& table, const std::vector<size_t>& columns,
                   const Rows& rows) {
  constexpr size_t max_rows = 4000;
  Rows some = spaced_rows(rows, max_rows);
  for (size_t i = 0; i < columns.size() && rows.size() > max_rows; ++i) {
    if (!schema.numeric_transform(i).asinh) continue;
    const Values values = table.columns[columns[i]].numbers(rows);
    for (const double end :
         {schema.numeric_transform(i).range->low, schema.numeric_transform(i).range->high})
      some.push_back(rows[std::ranges::find(values, end) - values.begin()]);
  }
  return some;
}

AdditiveTerm term_for(const InputColumn& input, const Column& column, const Rows& rows) {
  AdditiveTerm term;
  if (const Categories* categories = categories_of(input.transform)) {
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

}  // namespace

void follow_trends(Schema& schema, const Table& table, const Rows& rows,
                   std::span<const double> targets, Extrapolation extrapolation) {
  const bool is_linear = extrapolation == Extrapolation::linear;
  const auto has_tail = [](const InputColumn& input) {
    return input.numeric_transform().asinh.has_value();
  };
  if (!is_linear && std::ranges::none_of(schema.inputs, has_tail)) return;
  const std::vector<size_t> columns = input_columns(schema, table);
  const Rows some = evidence_rows(schema, table, columns, rows);
  std::vector<AdditiveTerm> terms;
  for (size_t i = 0; i < columns.size(); ++i) {
    terms.push_back(term_for(schema.inputs[i], table.columns[columns[i]], some));
    terms.back().compresses = has_tail(schema.inputs[i]) && !is_linear;
  }
  Values sample_targets;
  for (const Row row : some) sample_targets.push_back(targets[row]);
  AdditiveModel model(terms, sample_targets);
  model.choose_forms();
  if (!is_linear) {
    // Columns that rise together may gain only if they all change their form at once.
    std::vector<AdditiveTerm> raw_terms = terms;
    for (AdditiveTerm& term : raw_terms) term.compresses = false;
    AdditiveModel raw(raw_terms, sample_targets);
    raw.choose_forms();
    if (raw.is_clearly_better_than(model)) terms = raw_terms;
  }

  for (size_t i = 0; i < columns.size(); ++i) {
    auto* numeric = std::get_if<NumericTransform>(&schema.inputs[i].transform);
    if (numeric == nullptr || !numeric->range) continue;
    NumericTransform& transform = *numeric;
    if (transform.asinh && !terms[i].compresses) {
      transform =
          fit_robust(table.columns[columns[i]].numbers(rows), transform.inliers, std::nullopt);
    }
    // A slope that may be noise is followed for only one more width of the range.
    if (is_linear)
      transform.clip = model.has_clear_slope(terms[i]) ? Bounds{} : widened_range(transform, 1);
  }
}

}  // namespace workings
