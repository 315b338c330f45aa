#include "data/encode.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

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

void encode_categorical(const Table& table, size_t column, const InputColumn& input, View features,
                        size_t first_feature, Notes& notes) {
  const Column& cells = table.columns[column];
  const LevelIndex levels(input.levels);
  std::set<std::string> unseen;
  size_t unseen_rows = 0;
  for (size_t row = 0; row < table.rows; ++row) {
    if (cells.is_missing(row)) {
      if (input.missing_level) features(row, first_feature + input.levels.size()) = 1;
    } else if (const auto level = levels.find(cells.text(row))) {
      features(row, first_feature + *level) = 1;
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

Matrix encode_columns(const Schema& schema, const Table& table, const ColumnMatch& match,
                      Notes& notes) {
  // No name confirms the guess, and a wrong one would cost a row unseen.
  const auto is_number = [](const Column& column) {
    return read_cell(column.name()).kind == CellKind::number;
  };
  if (table.has_header && !schema.had_header && std::ranges::any_of(table.columns, is_number)) {
    notes.push_back(
        tr("{0}: the first row is taken as a header; if it is data, pass --no-header", table.file));
  }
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
      encode_categorical(table, column, input, features.view(), feature, notes);
    }
    feature += input.width();
  }
  return features;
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
  for (size_t row = 0; row < table.rows; ++row) {
    const Range entries = raw.entries(row);
    for (size_t e = entries.begin; e < entries.end; ++e) {
      const size_t feature = raw.indices[e] - inputs.first_index;
      if (raw.indices[e] < inputs.first_index || feature >= inputs.width) continue;
      features.indices.push_back(static_cast<uint32_t>(feature));
      features.values.push_back(to_feature(inputs.scaling(feature).apply(raw.values[e]), table, row,
                                           e - entries.begin + 1));
    }
    features.starts.push_back(features.indices.size());
  }
  if (const size_t ignored = raw.values.size() - features.values.size(); ignored > 0) {
    notes.push_back(tr("{0}: ignored {1:value|values} outside the model's indices, {2} to {3}",
                       table.file, ignored, inputs.first_index,
                       inputs.first_index + inputs.width - 1));
  }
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
    return encode_sparse(schema.numbered.value(), table, *sparse, notes);
  }
  if (const auto* images = std::get_if<Images>(&table.block)) {
    return encode_images(schema.numbered.value(), table, *images);
  }
  return encode_columns(schema, table, match, notes);
}

}  // namespace workings
