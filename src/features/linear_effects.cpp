#include "features/linear_effects.h"

#include <algorithm>

#include "features/additive.h"

namespace workings {
namespace {

// Evenly spaced rows, and those at the ends of each heavy tail, where the two forms differ most.
Rows evidence_rows(const Schema& schema, const Table& table, const std::vector<size_t>& columns,
                   const Rows& rows) {
  constexpr size_t max_rows = 4000;
  Rows some = spaced_rows(rows, max_rows);
  for (size_t i = 0; i < columns.size() && rows.size() > max_rows; ++i) {
    if (!schema.numeric_transform(i).asinh) continue;
    const std::vector<double> values = table.columns[columns[i]].numbers(rows);
    for (const double end :
         {schema.numeric_transform(i).range->low, schema.numeric_transform(i).range->high})
      some.push_back(rows[std::ranges::find(values, end) - values.begin()]);
  }
  return some;
}

}  // namespace

void follow_linear_effects(Schema& schema, const Table& table, const Rows& rows,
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
  std::vector<double> sample_targets;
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
    NumericTransform* numeric = numeric_of(schema.inputs[i].transform);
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
