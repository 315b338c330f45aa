#include <algorithm>

#include "features/each_column.h"
#include "features/inputs.h"
#include "features/levels.h"
#include "features/numbered.h"
#include "features/trends.h"

namespace workings {
namespace {

// Fits whichever transform a column has to its training rows.
struct TransformFitter {
  const Table& table;
  size_t column;
  const Rows& rows;
  Scale scale;
  Extrapolation extrapolation;
  Notes& notes;

  void operator()(NumericTransform& numeric) const {
    numeric = fit_numeric(table.columns[column].numbers(rows), scale, numeric.inliers);
    if (!std::isfinite(numeric.scaling.spread))
      throw error_at({table.file}, tr("the numbers in {0} are too large", table.title(column)));
    if (extrapolation == Extrapolation::anomaly) numeric.clip = {};
  }

  void operator()(Passthrough& passthrough) const { (*this)(passthrough.fitted); }

  void operator()(OneHotEncoding& one_hot) const {
    constexpr size_t max_levels = 256;
    one_hot.missing_indicator = fit_categories(one_hot.categories, max_levels) < rows.size();
  }

  void operator()(OrdinalEncoding& ordinal) const {
    fit_categories(ordinal.categories, RawFeatures::max_levels);
  }

  // Keeps the most frequent levels. Returns how many of the rows are not missing.
  size_t fit_categories(Categories& categories, size_t max_levels) const {
    const Column& cells = table.columns[column];
    const Text title = table.title(column);
    const LevelCounts found = count_levels(cells, rows, ColumnRole::input);
    std::vector<std::string>& levels = categories.levels;
    size_t present = 0;
    for (const auto& [level, count] : found.counts) {
      levels.push_back(level);
      present += count;
    }
    if (levels.size() > max_levels) {
      std::ranges::stable_sort(levels, std::greater{},
                               [&](const std::string& level) { return found.counts.at(level); });
      levels.resize(max_levels);
      notes.emplace_back(NoteCode::categories,
                         tr("{0} has {1} categories; only the {2} most frequent are encoded", title,
                            found.counts.size(), max_levels));
    }
    sort_levels(levels);
    note_near_duplicates(levels, title, notes);
    if (cells.is_text()) note_numeric_levels(levels, title, notes);
    categories.na_needs_quotes = found.na_needs_quotes;
    return present;
  }
};

// A convolution's filter slides over every pixel, so all get the same min-max scaling.
void share_one_scale(Schema& schema) {
  Moments ends;
  for (const InputColumn& input : schema.inputs) {
    const Bounds range = input.numeric_transform().range.value_or(Bounds{0, 0});
    for (const double end : {range.low, range.high}) ends.add(end);
  }
  for (InputColumn& input : schema.inputs) {
    auto& numeric = std::get<NumericTransform>(input.transform);
    numeric.scaling = ends.scaling(Scale::minmax);
    numeric.range = numeric.clip = {ends.lowest(), ends.highest()};
  }
}

}  // namespace

void fit_inputs(Schema& schema, const Table& table, const Rows& rows,
                std::span<const double> regression_targets, const ColumnOptions& options,
                const InputNeeds& needs, Notes& notes) {
  if (schema.numbered)
    return fit_numbered(*schema.numbered, table, rows, needs.raw ? Scale::none : options.scale);
  const bool shares_scale = needs.image && !options.scale && schema.is_all_numeric();
  const Scale scale = needs.raw || shares_scale ? Scale::none : options.column_scale();
  const std::vector<size_t> columns = input_columns(schema, table);
  for_each_column(columns.size(), table.rows, notes, [&](size_t i, Notes& column_notes) {
    std::visit(TransformFitter{table, columns[i], rows, scale, needs.extrapolation, column_notes},
               schema.inputs[i].transform);
  });
  if (shares_scale) share_one_scale(schema);
  if (scale == Scale::robust && !regression_targets.empty())
    follow_trends(schema, table, rows, regression_targets, needs.extrapolation);
}

}  // namespace workings
