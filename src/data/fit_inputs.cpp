#include <algorithm>

#include "data/inputs.h"
#include "data/levels.h"
#include "data/numbered.h"
#include "data/shares.h"
#include "data/trends.h"

namespace workings {
namespace {

constexpr size_t most_one_hot_levels = 256;

void fit_levels(InputColumn& input, const Column& column, const Rows& rows, size_t most_levels,
                const Text& title, Notes& notes) {
  const LevelCounts found = count_levels(column, rows, ColumnRole::input);
  size_t present = 0;
  for (const auto& [level, count] : found.counts) {
    input.levels.push_back(level);
    present += count;
  }
  if (input.levels.size() > most_levels) {
    std::ranges::stable_sort(input.levels, std::greater{},
                             [&](const std::string& level) { return found.counts.at(level); });
    input.levels.resize(most_levels);
    notes.push_back(tr("{0} has {1} categories; the {2} commonest are told apart", title,
                       found.counts.size(), most_levels));
  }
  sort_levels(input.levels);
  note_near_duplicates(input.levels, title, notes);
  if (column.is_text()) note_amounts(input.levels, title, notes);
  input.missing_level = present < rows.size();
  input.na_needs_quotes = found.na_needs_quotes;
}

// A filter sees every pixel, so all must be in one unit: from the lowest value to the highest.
void scale_alike(Schema& schema) {
  Moments ends;
  for (const InputColumn& input : schema.inputs) {
    const Bounds range = input.transform.range.value_or(Bounds{0, 0});
    for (const double end : {range.low, range.high}) ends.add(end);
  }
  for (InputColumn& input : schema.inputs) {
    input.transform.scaling = ends.scaling(Scale::minmax);
    input.transform.range = input.transform.clip = {ends.lowest(), ends.highest()};
  }
}

}  // namespace

void fit_inputs(Schema& schema, const Table& table, const Rows& rows,
                std::span<const double> amounts, const ColumnOptions& options, Notes& notes) {
  if (schema.numbered)
    return fit_numbered(*schema.numbered, table, rows, options.raw ? Scale::none : options.scale);
  const bool shares_scale = options.are_pixels && !options.scale && !schema.has_categories();
  const Scale scale = options.raw || shares_scale ? Scale::none : options.column_scale();
  const size_t most_levels = options.raw ? RawFeatures::most_levels : most_one_hot_levels;
  const std::vector<size_t> columns = input_columns(schema, table);
  for_whole_columns(table, columns, notes, [&](size_t i, const Table& whole, Notes& own) {
    InputColumn& input = schema.inputs[i];
    const Text title = table.title(columns[i]);
    const Column& column = whole.columns[columns[i]];
    if (input.type == ColumnType::categorical)
      return fit_levels(input, column, rows, most_levels, title, own);
    input.transform = fit_numeric(column.numbers(rows), scale, input.transform.inliers);
    if (!std::isfinite(input.transform.scaling.spread))
      throw error_at({table.file}, tr("the numbers in {0} are too large", title));
    if (options.extrapolation == Extrapolation::anomaly) input.transform.clip = {};
  });
  if (shares_scale) scale_alike(schema);
  if (scale == Scale::robust && !amounts.empty())
    follow_trends(schema, table, rows, amounts, options.extrapolation);
}

}  // namespace workings
