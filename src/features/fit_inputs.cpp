#include <algorithm>

#include "features/each_column.h"
#include "features/inputs.h"
#include "features/levels.h"
#include "features/linear_effects.h"
#include "features/numbered.h"
#include "features/outliers.h"
#include "features/time_effects.h"

namespace workings {
namespace {

// Fits a column's transform to its training rows.
struct TransformFitter {
  const Table& table;
  size_t column;
  const FittingRows& fitting;
  Scale scale;
  const InputNeeds& needs;
  Notes& notes;

  Transform fit(const InputColumn& input) const {
    switch (input.type()) {
      case ColumnType::categorical: return fit_categories();
      case ColumnType::text: return fit_text();
      case ColumnType::numeric: break;
    }
    NumericTransform numeric = fit_numeric(table.columns[column].numbers(fitting.rows), scale,
                                           confirmed(input.numeric_transform().inliers));
    if (!std::isfinite(numeric.scaling.spread))
      throw error_at({table.file}, tr("the numbers in {0} are too large", table.title(column)));
    if (needs.extrapolation == Extrapolation::anomaly) numeric.clip = {};
    return needs.raw ? Transform(Passthrough{numeric}) : numeric;
  }

  // Drops the bounds whose outliers the training rows' targets show to be real.
  Bounds confirmed(Bounds inliers) const {
    if (inliers == Bounds{}) return inliers;
    if (fitting.has_targets()) {
      TargetValues known{{}, fitting.classes > 0};
      for (const Row row : fitting.rows) known.values.push_back(fitting.labels.targets[row]);
      inliers = unexplained_by_target(inliers, table.columns[column].numbers(fitting.rows), known);
    }
    if (const Text outliers = describe_outliers(table, column, inliers); !outliers.empty())
      notes.emplace_back(
          NoteCode::outliers,
          tr("{0}; such a value is taken as missing{? (--keep overrides)}", outliers));
    return inliers;
  }

  Transform fit_categories() const {
    const Column& cells = table.columns[column];
    const Text title = table.title(column);
    const LevelCounts found = count_levels(cells, fitting.rows, ColumnRole::input);
    Categories categories{.na_needs_quotes = found.na_needs_quotes};
    size_t present = 0;
    for (const auto& [level, count] : found.counts) {
      categories.levels.push_back(level);
      present += count;
    }
    sort_levels(categories.levels);
    note_near_duplicates(categories.levels, title, notes);
    if (cells.is_text()) note_numeric_levels(categories.levels, title, notes);
    if (categories.levels.size() <= needs.max_levels) {
      return needs.raw ? Transform(OrdinalEncoding{categories})
                       : OneHotEncoding{categories, present < fitting.rows.size()};
    }
    return TargetEncoding{std::move(categories)};
  }

  Transform fit_text() const {
    const auto tf_idf =
        std::make_shared<const TfIdf>(TfIdf::fit(table.columns[column], fitting.rows));
    // Scores are 0 if no term occurs twice, where the terms alone would give no feature at all.
    if (fitting.has_targets() && (!needs.takes_sparse || tf_idf->size() == 0))
      return TextScores{tf_idf};
    if (tf_idf->size() > 0) return TextTerms{tf_idf};
    throw error_at({table.file},
                   tr("no two rows of {0} have a word in common", table.title(column)));
  }
};

void add_trend(Schema& schema, const Table& table, const std::optional<Trend>& trend,
               const InputNeeds& needs, Notes& notes) {
  // A linear model follows a steady trend by itself.
  if (!trend || (trend->slope != 0 && needs.extrapolation == Extrapolation::linear)) return;
  schema.target.trend = trend;
  const Text title = table.title(table.require(schema.inputs[trend->input].name));
  notes.emplace_back(
      NoteCode::time_effects,
      trend->slope > 0
          ? tr("the target rises steadily with {0}, and forecasts follow that trend", title)
      : trend->slope < 0
          ? tr("the target falls steadily with {0}, and forecasts follow that trend", title)
          : tr("the target's level moves with {0}, but not steadily, so forecasts stay at the "
               "latest level",
               title));
}

void fit_time_effects(Schema& schema, const Table& table, const FittingRows& fitting,
                      const ColumnOptions& options, const InputNeeds& needs, Notes& notes) {
  const bool has_time = options.time.value_or(no_column) != no_column;
  const size_t time = has_time ? table.require(*options.time) : SIZE_MAX;
  const std::vector<size_t> columns = input_columns(schema, table);
  for (size_t i = 0; i < columns.size(); ++i) {
    InputColumn& input = schema.inputs[i];
    NumericTransform* days = numeric_of(input.transform);
    if (days == nullptr || !days->range || (!input.dates && columns[i] != time)) continue;
    LevelOverTime level;
    if (fitting.classes == 0 && !options.textbook && !schema.target.trend &&
        (!has_time || columns[i] == time))
      level = study_level(schema, table, i, fitting, needs.link);
    add_trend(schema, table, level.trend, needs, notes);
    // The model's last wiggle is no guide to the future. And a time with no effect of its own would
    // stand in for the inputs that happened to move with it.
    if (needs.extrapolation == Extrapolation::clip && days->clip != Bounds{}) {
      const bool is_ignored = level.is_constant && has_time && columns.size() > 1;
      days->clip = is_ignored ? Bounds{days->fill, days->fill} : *days->range;
    }
    if (!input.dates) continue;
    Seasons seasons = find_seasons(schema, table, i, fitting);
    if (needs.raw) seasons.special_days.clear();  // a tree can single a day out by itself
    if (seasons.cycles.empty()) continue;
    input.transform = CalendarFeatures(*days, seasons, needs.raw);
    notes.emplace_back(NoteCode::time_effects,
                       tr("{0} also gives calendar features: {1}", table.title(columns[i]),
                          describe_seasons(seasons)));
  }
}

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

void add_embeddings(Schema& schema, const Table& table, const Rows& rows, size_t wanted_bins) {
  const std::vector<size_t> columns = input_columns(schema, table);
  const size_t numbers = std::ranges::count(schema.inputs, ColumnType::numeric, &InputColumn::type);
  const size_t bins = affordable_bins(wanted_bins, numbers, rows.size(), table.rows);
  Notes none;
  for_each_column(columns.size(), table.rows, none, [&](size_t i, Notes&) {
    InputColumn& input = schema.inputs[i];
    if (const NumericTransform* numeric = numeric_of(input.transform))
      input.embedding = fit_embedding(table.columns[columns[i]].numbers(rows), *numeric, bins);
  });
}

}  // namespace

void fit_inputs(Schema& schema, const Table& table, const FittingRows& fitting,
                const ColumnOptions& options, const InputNeeds& needs, Notes& notes) {
  const Rows& rows = fitting.rows;
  if (schema.numbered)
    return fit_numbered(*schema.numbered, table, rows, needs.raw ? Scale::none : options.scale);
  const bool shares_scale = needs.image && !options.scale && schema.is_all_numeric();
  const Scale scale = needs.raw || shares_scale ? Scale::none : options.column_scale();
  const std::vector<size_t> columns = input_columns(schema, table);
  for_each_column(columns.size(), table.rows, notes, [&](size_t i, Notes& column_notes) {
    schema.inputs[i].transform =
        TransformFitter{table, columns[i], fitting, scale, needs, column_notes}.fit(
            schema.inputs[i]);
  });
  if (shares_scale) share_one_scale(schema);
  if (!fitting.has_targets()) return;
  if (scale == Scale::robust && fitting.classes == 0)
    follow_linear_effects(schema, table, rows, fitting.labels.targets, needs.extrapolation);
  if (!needs.image) fit_time_effects(schema, table, fitting, options, needs, notes);
  if (needs.embedding_bins > 0) add_embeddings(schema, table, rows, needs.embedding_bins);
}

}  // namespace workings
