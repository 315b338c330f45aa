#include "data/encode.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/function_ref.h"
#include "data/levels.h"

namespace workings {
namespace {

float to_feature(double scaled, const Table& table, size_t row, size_t column) {
  if (std::abs(scaled) <= std::numeric_limits<float>::max()) return static_cast<float>(scaled);
  throw error_at(table.place(row, column), tr("this number is too large for the model"));
}

void encode_numeric(const Table& table, size_t column, Scaling scaling, std::optional<double> fill,
                    View features, size_t feature) {
  table.require_numbers(column, tr("Correct the cell, or leave it empty"));
  for (size_t row = 0; row < table.rows; ++row) {
    double value = table.columns[column].number(row);
    if (std::isnan(value)) {
      if (!fill) {
        throw error_at(table.place(row, column),
                       tr("this cell is missing, and the model has no value to put in its place"));
      }
      value = *fill;
    }
    features(row, feature) = to_feature(scaling.apply(value), table, row, column);
  }
}

// Calls `use(row, level)`. A missing cell's level is the one after the last.
void for_levels(const Table& table, size_t column, const InputColumn& input, Notes& notes,
                FunctionRef<void(size_t, size_t)> use) {
  const Column& cells = table.columns[column];
  const LevelIndex levels(input.levels);
  std::set<std::string> unseen;
  size_t unseen_rows = 0;
  for (size_t row = 0; row < table.rows; ++row) {
    if (cells.is_missing(row)) {
      use(row, input.levels.size());
    } else if (const auto level = levels.find(cells.text(row))) {
      use(row, *level);
    } else {
      unseen.insert(cells.text(row));
      ++unseen_rows;
    }
  }
  if (unseen_rows == 0) return;
  notes.push_back(tr("{0}: in {1:row|rows}, {2} is a category that the model never saw: {3}",
                     table.file, unseen_rows, table.title(column),
                     quote_list({unseen.begin(), unseen.end()}, 3)));
}

// No name confirms the guess, and a wrong one would cost a row unseen.
void note_doubtful_header(const Schema& schema, const Table& table, Notes& notes) {
  const auto is_number = [](const Column& column) {
    return read_cell(column.name()).kind == CellKind::number;
  };
  if (table.has_header && !schema.had_header && std::ranges::any_of(table.columns, is_number)) {
    notes.push_back(
        tr("{0}: the first row is taken as a header; if it is data, pass --no-header", table.file));
  }
}

RawFeatures keep_columns(const Schema& schema, const Table& table, const ColumnMatch& match,
                         Notes& notes) {
  const size_t width = schema.width();
  RawFeatures features{.values = std::vector<double>(table.rows * width, NAN)};
  for (size_t i = 0; i < width; ++i) {
    const size_t column = match.inputs[i];
    features.levels.push_back(schema.level_count(i));
    if (!schema.numbered && schema.inputs[i].type == ColumnType::categorical) {
      for_levels(table, column, schema.inputs[i], notes, [&](size_t row, size_t level) {
        if (level < features.levels[i])
          features.values[row * width + i] = static_cast<double>(level);
      });
      continue;
    }
    table.require_numbers(column, tr("Correct the cell, or leave it empty"));
    for (size_t row = 0; row < table.rows; ++row) {
      const double value = features.values[row * width + i] = table.columns[column].number(row);
      if (std::isinf(value))
        throw error_at(table.place(row, column), tr("this number is too large for the model"));
    }
  }
  return features;
}

Matrix encode_columns(const Schema& schema, const Table& table, const ColumnMatch& match,
                      Notes& notes) {
  Matrix features(table.rows, schema.width());
  for (size_t i = 0, feature = 0; i < match.inputs.size(); ++i) {
    const size_t column = match.inputs[i];
    if (schema.numbered) {
      encode_numeric(table, column, schema.numbered->scaling(i), std::nullopt, features.view(), i);
      continue;
    }
    const InputColumn& input = schema.inputs[i];
    if (input.type == ColumnType::numeric) {
      encode_numeric(table, column, input.scaling, input.fill, features.view(), feature);
    } else {
      for_levels(table, column, input, notes, [&](size_t row, size_t level) {
        if (level < input.width()) features(row, feature + level) = 1;
      });
    }
    feature += input.width();
  }
  return features;
}

// Calls `use(feature, value, its place in the line)` for each entry that the model has an input
// for, and `end_row()` after each row.
template <class Use, class End>
void for_entries(const NumberedInputs& inputs, const Table& table, const SparseRows<double>& raw,
                 Notes& notes, const Use& use, const End& end_row) {
  size_t ignored = 0;
  for (size_t row = 0; row < table.rows; ++row) {
    const Range entries = raw.entries(row);
    for (size_t e = entries.begin; e < entries.end; ++e) {
      const size_t feature = raw.indices[e] - inputs.first_index;
      if (raw.indices[e] < inputs.first_index || feature >= inputs.width) {
        ++ignored;
      } else {
        use(feature, raw.values[e], e - entries.begin + 1);
      }
    }
    end_row();
  }
  if (ignored == 0) return;
  notes.push_back(tr("{0}: ignored {1:value|values} outside the model's indices, {2} to {3}",
                     table.file, ignored, inputs.first_index,
                     inputs.first_index + inputs.width - 1));
}

SparseRows<float> encode_sparse(const NumberedInputs& inputs, const Table& table,
                                const SparseRows<double>& raw, Notes& notes) {
  for (const Scaling& scaling : inputs.scalings) {
    if (scaling.centre == 0) continue;
    throw error_at({table.file}, tr("the model centres its inputs, so it cannot take sparse rows"));
  }
  SparseRows<float> features{.width = inputs.width};
  features.indices.reserve(raw.indices.size());
  features.values.reserve(raw.values.size());
  for_entries(
      inputs, table, raw, notes,
      [&](size_t feature, double value, size_t place) {
        features.indices.push_back(static_cast<uint32_t>(feature));
        features.values.push_back(
            to_feature(inputs.scaling(feature).apply(value), table, features.rows(), place));
      },
      [&] { features.starts.push_back(features.indices.size()); });
  return features;
}

RawFeatures fill_in_zeros(const NumberedInputs& inputs, const Table& table,
                          const SparseRows<double>& raw, Notes& notes) {
  constexpr size_t most_cells = size_t{1} << 28;
  if (inputs.width > most_cells / table.rows) {
    throw error_at({table.file},
                   tr("trees need every cell in memory, and {0} rows of {1} columns are "
                      "too many. --model logistic and --model svm keep rows sparse",
                      table.rows, inputs.width));
  }
  RawFeatures features{std::vector<size_t>(inputs.width),
                       std::vector<double>(table.rows * inputs.width)};
  double* row = features.values.data();
  for_entries(
      inputs, table, raw, notes,
      [&](size_t feature, double value, size_t) { row[feature] = value; },
      [&] { row += inputs.width; });
  return features;
}

ByteFeatures encode_images(const NumberedInputs& inputs, const Table& table, const Images& images) {
  if (images.pixels != inputs.width) {
    throw error_at({table.file}, tr("each image has {0:pixel|pixels}, but the model takes {1}",
                                    images.pixels, inputs.width));
  }
  ByteFeatures features{.bytes = images.bytes};
  for (size_t p = 0; p < images.pixels; ++p) {
    features.centres.push_back(static_cast<float>(inputs.scaling(p).centre));
    features.factors.push_back(static_cast<float>(1 / inputs.scaling(p).spread));
  }
  return features;
}

}  // namespace

Features encode(const Schema& schema, const Table& table, const ColumnMatch& match, Notes& notes) {
  if (const auto* sparse = std::get_if<SparseRows<double>>(&table.block)) {
    if (schema.raw) return fill_in_zeros(schema.numbered.value(), table, *sparse, notes);
    return encode_sparse(schema.numbered.value(), table, *sparse, notes);
  }
  if (const auto* images = std::get_if<Images>(&table.block)) {
    return encode_images(schema.numbered.value(), table, *images);
  }
  note_doubtful_header(schema, table, notes);
  if (schema.raw) return keep_columns(schema, table, match, notes);
  return encode_columns(schema, table, match, notes);
}

}  // namespace workings
