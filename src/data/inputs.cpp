#include "data/inputs.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "data/levels.h"
#include "data/limits.h"
#include "data/shares.h"

namespace workings {
namespace {

constexpr size_t most_one_hot_levels = 256;

// Whether the ranks can tell, without gathering a column, that it holds amounts to learn from.
bool is_plain_on_all_ranks(const Column& column, const Rows& own, const Ranks& ranks) {
  constexpr size_t enough_rows = 1000;
  if (ranks.is_alone() || ranks.any(column.first_stray_row(CellKind::number).has_value()))
    return false;
  std::set<double> seen;
  bool is_no_serial = false;
  for (size_t row = 0; row < std::min(enough_rows, column.rows()) && !is_no_serial; ++row) {
    const double value = column.number(row);
    is_no_serial = value != std::floor(value) || !seen.insert(value).second;
  }
  const auto is_present = [&](Row row) { return !std::isnan(column.number(row)); };
  return ranks.any(is_no_serial) && ranks.any(std::ranges::any_of(own, is_present));
}

InputColumn fit_numeric(const Column& column, const Rows& rows, Scale scale, const Ranks& ranks) {
  std::vector<double> present;
  Moments moments;
  for (const Row row : rows) {
    if (std::isnan(column.number(row))) continue;
    present.push_back(column.number(row));
    moments.add(present.back());
  }
  const double fill = ranks.any(!present.empty()) ? median(present, ranks) : 0;
  moments.add(fill, static_cast<double>(rows.size() - present.size()));
  Moments::pool({&moments, 1}, ranks);
  return {.name = column.name(),
          .fill = fill,
          .scaling = moments.scaling(scale),
          .dates = column.has_dates()};
}

InputColumn fit_categorical(const Column& column, const Rows& rows, size_t most_levels,
                            const Text& title, Notes& notes) {
  InputColumn input{.name = column.name(), .type = ColumnType::categorical};
  const auto counts = column.count_texts(rows);
  for (const auto& [level, count] : counts) input.levels.push_back(level);
  if (input.levels.size() > most_levels) {
    std::ranges::stable_sort(input.levels, std::greater{},
                             [&](const std::string& level) { return counts.at(level); });
    input.levels.resize(most_levels);
    notes.push_back(tr("{0} has {1} categories; the {2} commonest are told apart", title,
                       counts.size(), most_levels));
  }
  sort_levels(input.levels);
  note_near_duplicates(input.levels, title, notes);
  input.missing_level = std::ranges::any_of(rows, [&](Row row) { return column.is_missing(row); });
  return input;
}

NumberedInputs fit_sparse(const SparseRows<double>& sparse, const Rows& rows, Scale scale,
                          const Ranks& ranks) {
  const size_t first_index = ranks.any(std::ranges::count(sparse.indices, 0) > 0) ? 0 : 1;
  if (sparse.width > limits::sparse_index + 1) {
    throw Error(tr("the data has the index {0}, and the limit is {1}; number the features from 1",
                   sparse.width - 1, limits::sparse_index));
  }
  NumberedInputs inputs{sparse.width - first_index, first_index, {Scaling{}}};
  if (scale == Scale::none) return inputs;
  require_memory(static_cast<double>(inputs.width * (sizeof(Moments) + 2 * sizeof(Scaling))));
  std::vector<Moments> moments(inputs.width);
  for (const Row row : rows) {
    for (size_t e = sparse.starts[row]; e < sparse.starts[row + 1]; ++e) {
      moments[sparse.indices[e] - first_index].add(sparse.values[e]);
    }
  }
  inputs.scalings.clear();
  for (Moments& feature : moments)
    feature.add(0, static_cast<double>(rows.size()) - feature.count());
  Moments::pool(moments, ranks);
  for (const Moments& feature : moments)
    inputs.scalings.push_back(feature.uncentred_scaling(scale));
  return inputs;
}

NumberedInputs fit_images(const Images& images, const Rows& rows, std::optional<Scale> scale,
                          const Ranks& ranks) {
  if (!scale) return {.width = images.pixels, .scalings = {Scaling{0, 255}}};
  std::vector<Moments> moments(images.pixels);
  for (const Row row : rows) {
    for (size_t p = 0; p < images.pixels; ++p)
      moments[p].add((*images.bytes)[row * images.pixels + p]);
  }
  Moments::pool(moments, ranks);
  NumberedInputs inputs{.width = images.pixels};
  for (const Moments& pixel : moments) inputs.scalings.push_back(pixel.scaling(*scale));
  return inputs;
}

void add_amounts(const Table& table, size_t column, const InputColumn& input, Schema& schema,
                 Notes& notes) {
  table.require_amounts(column,
                        tr("Correct the cell, or name the column in --categorical or --drop"),
                        input.amounts());
  if (!std::isfinite(input.scaling.spread))
    throw error_at({table.file}, tr("the numbers in {0} are too large", table.title(column)));
  schema.inputs.push_back(input);
  if (table.columns[column].notation().decimal == Decimal::comma) schema.decimal = Decimal::comma;
  if (!input.dates) return;
  const std::optional<DateOrder> order = table.columns[column].notation().date_order;
  if (order) schema.date_order = order;
  const Text how = !order                    ? tr("dates")
                   : order == DateOrder::dmy ? tr("dates with the day first")
                                             : tr("dates with the month first");
  notes.push_back(tr("{0} holds {1}, which the model counts in days", table.title(column), how));
}

bool is_left_out(const Column& column, const Rows& rows, const Text& title, Notes& notes) {
  const Text reason = reason_to_leave_out(column, rows);
  if (reason.empty()) return false;
  notes.push_back(column.has_dates() ? tr("left out {0}: {1}", title, reason)
                                     : tr("left out {0}: {1} (--keep overrides)", title, reason));
  return true;
}

std::set<size_t> columns_named(const Table& table, const std::vector<std::string>& names) {
  std::set<size_t> columns;
  for (const std::string& name : names) columns.insert(table.require(name));
  return columns;
}

}  // namespace

Schema fit_inputs(const Table& table, const Rows& rows, const std::vector<size_t>& reserved,
                  const ColumnOptions& options, Notes& notes) {
  Schema schema{.file_columns = table.names(), .had_header = table.has_header, .raw = options.raw};
  const std::optional<Scale> scale = options.raw ? Scale::none : options.scale;
  const size_t most_levels = options.raw ? RawFeatures::most_levels : most_one_hot_levels;
  std::set<size_t> unused = columns_named(table, options.drop);
  unused.insert(reserved.begin(), reserved.end());
  const std::set<size_t> categorical = columns_named(table, options.categorical);
  const std::set<size_t> kept = columns_named(table, options.keep);
  for (size_t c = table.columns.size();
       c > 1 && !unused.contains(c - 1) && !options.keep_all && table.is_spare(c - 1); --c) {
    if (table.ranks->any(table.columns[c - 1].count_missing() < table.rows))
      notes.push_back(
          tr("left out {0}: {1}", table.title(c - 1), tr("it has no name, and is nearly empty")));
    unused.insert(c - 1);
    schema.file_columns.pop_back();
  }
  const bool only_one = table.columns.size() - unused.size() == 1;

  const Ranks& ranks = *table.ranks;
  const Rows own = ranks.places_of(rows);
  if (const auto* sparse = std::get_if<SparseRows<double>>(&table.block)) {
    schema.numbered = fit_sparse(*sparse, own, scale.value_or(Scale::none), ranks);
  } else if (const auto* images = std::get_if<Images>(&table.block)) {
    schema.numbered = fit_images(*images, own, scale, ranks);
  }
  for (size_t c = 0; c < table.columns.size(); ++c) {
    if (unused.contains(c)) continue;
    const Scale own_scale = scale.value_or(Scale::zscore);
    if (!categorical.contains(c) && is_plain_on_all_ranks(table.columns[c], own, ranks)) {
      add_amounts(table, c, fit_numeric(table.columns[c], own, own_scale, ranks), schema, notes);
      continue;
    }
    const WholeColumns whole(table, {c});
    const Column& column = (*whole).columns[c];
    // A lone column of 1, 2, 3… is the x of a curve.
    const bool wanted = options.keep_all || kept.contains(c) || categorical.contains(c) ||
                        (only_one && column.count(CellKind::number) == column.rows());
    if (!wanted && is_left_out(column, rows, table.title(c), notes)) continue;
    if (column.is_text() || categorical.contains(c)) {
      schema.inputs.push_back(fit_categorical(column, rows, most_levels, table.title(c), notes));
      if (!categorical.contains(c))
        note_amounts(schema.inputs.back().levels, table.title(c), notes);
    } else {
      add_amounts(*whole, c, fit_numeric(column, rows, own_scale, Ranks::alone), schema, notes);
    }
  }
  if (schema.width() == 0) {
    throw error_at({table.file},
                   tr("no column is left to learn from; --keep names one to use anyway"));
  }
  return schema;
}

}  // namespace workings
