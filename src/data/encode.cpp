#include "data/encode.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.h"
#include "data/shares.h"
#include "data/units.h"

namespace workings {
namespace {

float to_feature(double scaled, const Table& table, size_t row, size_t column) {
  if (std::abs(scaled) <= std::numeric_limits<float>::max()) return static_cast<float>(scaled);
  throw error_at(table.place(row, column), tr("this number is too large for the model"));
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

ByteFeatures encode_images(const NumberedInputs& inputs, const Table& table, const Images& images) {
  if (images.pixels != inputs.width) {
    throw error_at({table.file}, tr("each image has {0:pixel|pixels}, but the model takes {1}",
                                    images.pixels, inputs.width));
  }
  ByteFeatures features{.bytes = images.bytes};
  for (size_t p = 0; p < images.pixels; ++p) {
    features.centres.push_back(static_cast<float>(inputs.transform(p).scaling.centre));
    features.factors.push_back(static_cast<float>(1 / inputs.transform(p).scaling.spread));
  }
  return features;
}

}  // namespace

Encoder::Encoder(const Schema& schema, const Table& table, const ColumnMatch& match)
    : schema_(schema), table_(table), match_(match) {
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    if (schema.inputs[i].type == ColumnType::categorical) levels_.emplace(i, schema.inputs[i]);
  }
}

const Column& Encoder::amounts_of(size_t input) const {
  // Python gives a model its booleans as 0 and 1, and a file spells them True and False.
  const Bounds range = schema_.transform(input).range.value_or(Bounds{0, 1});
  const CellKind wanted = schema_.numbered ? CellKind::number : schema_.inputs[input].amounts();
  const bool are_fractions = wanted == CellKind::number && range.low >= 0 && range.high <= 1;
  const Column& column = table_.columns[match_.inputs[input]];
  const std::string& unit = column.notation().unit;
  const std::string trained = schema_.numbered ? "" : schema_.inputs[input].unit;
  // One cell of another unit keeps the whole column from being read, and is the one to name.
  for (size_t row = 0; unit.empty() && !trained.empty() && row < table_.rows; ++row) {
    if (column.value(row).kind != CellKind::word ||
        read_cell(column.text(row), {.unit = trained}).kind != CellKind::word)
      continue;
    throw error_at(
        table_.place(row, match_.inputs[input]),
        tr("{0} holds {1}, but the model was trained on {2}", table_.title(match_.inputs[input]),
           quote(column.text(row)), describe_unit(trained)));
  }
  table_.require_amounts(match_.inputs[input], tr("Correct the cell, or leave it empty"), wanted,
                         are_fractions);
  // A workbook holds a time as a plain fraction of a day.
  if (unit.empty() || unit == trained || (unit == time_unit && trained.empty() && are_fractions))
    return column;
  throw error_at({table_.file}, tr("{0} holds {1}, but the model was trained on {2}",
                                   table_.title(match_.inputs[input]), describe_unit(unit),
                                   describe_unit(trained)));
}

void Encoder::encode_amounts(size_t input, View features, size_t feature) const {
  const Column& column = amounts_of(input);
  const NumericTransform& transform = schema_.transform(input);
  constexpr size_t least_rows_for_threads = 10'000;
  const size_t parts = table_.rows < least_rows_for_threads ? 1 : thread_count();
  parallel_for(parts, [&](size_t part) {
    const Range own = shard_range(table_.rows, part, parts);
    for (size_t row = own.begin; row < own.end; ++row) {
      const double value = column.number(row);
      if (std::isnan(value) && schema_.numbered) {
        throw error_at(table_.place(row, match_.inputs[input]),
                       tr("this cell is missing, and the model has no value to put in its place"));
      }
      features(row, feature) =
          to_feature(transform.apply(value), table_, row, match_.inputs[input]);
    }
  });
}

Matrix Encoder::encode_columns() {
  Matrix features = large_matrix(table_.rows, schema_.width());
  for (size_t i = 0, feature = 0; i < match_.inputs.size(); ++i) {
    if (!levels_.contains(i)) {
      encode_amounts(i, features.view(), feature++);
      continue;
    }
    LevelMatcher& levels = levels_.at(i);
    const size_t width = schema_.inputs[i].width();
    for (size_t row = 0; row < table_.rows; ++row) {
      const size_t level = levels.level_of(table_.columns[match_.inputs[i]], row).value_or(width);
      if (level < width) features(row, feature + level) = 1;
    }
    feature += width;
  }
  return features;
}

RawFeatures Encoder::keep_columns() {
  const size_t width = schema_.width();
  require_memory(static_cast<double>(table_.rows * width * sizeof(double)));
  RawFeatures features{.values = std::vector<double>(table_.rows * width, NAN)};
  for (size_t i = 0; i < width; ++i) {
    const size_t count = features.levels.emplace_back(schema_.level_count(i));
    if (!levels_.contains(i)) {
      const Column& column = amounts_of(i);
      const Bounds inliers = schema_.transform(i).inliers;
      for (size_t row = 0; row < table_.rows; ++row) {
        if (inliers.contains(column.number(row)))
          features.values[row * width + i] = column.number(row);
      }
      continue;
    }
    LevelMatcher& levels = levels_.at(i);
    for (size_t row = 0; row < table_.rows; ++row) {
      const size_t level = levels.level_of(table_.columns[match_.inputs[i]], row).value_or(count);
      if (level < count) features.values[row * width + i] = static_cast<double>(level);
    }
  }
  return features;
}

// Calls `use(feature, value, its place in the line)` for each entry that the model has an input
// for, and `end_row()` after each row.
template <class Use, class End>
void Encoder::for_entries(const SparseRows<double>& raw, const Use& use, const End& end_row) {
  const NumberedInputs& inputs = schema_.numbered.value();
  for (size_t row = 0; row < table_.rows; ++row) {
    const Range entries = raw.entries(row);
    for (size_t e = entries.begin; e < entries.end; ++e) {
      const size_t feature = raw.indices[e] - inputs.first_index;
      if (raw.indices[e] < inputs.first_index || feature >= inputs.width) {
        ++ignored_entries_;
      } else {
        use(feature, raw.values[e], e - entries.begin + 1);
      }
    }
    end_row();
  }
}

SparseRows<float> Encoder::encode_sparse(const SparseRows<double>& raw) {
  const NumberedInputs& inputs = schema_.numbered.value();
  for (const NumericTransform& transform : inputs.transforms) {
    if (transform.scaling.centre == 0 && transform.only_scales()) continue;
    throw error_at({table_.file},
                   tr("the model centres its inputs, so it cannot take sparse rows"));
  }
  SparseRows<float> features{.width = inputs.width};
  features.indices.reserve(raw.indices.size());
  features.values.reserve(raw.values.size());
  for_entries(
      raw,
      [&](size_t feature, double value, size_t place) {
        features.indices.push_back(static_cast<uint32_t>(feature));
        features.values.push_back(
            to_feature(inputs.transform(feature).apply(value), table_, features.rows(), place));
      },
      [&] { features.starts.push_back(features.indices.size()); });
  return features;
}

RawFeatures Encoder::fill_in_zeros(const SparseRows<double>& raw) {
  const NumberedInputs& inputs = schema_.numbered.value();
  constexpr size_t most_cells = size_t{1} << 28;
  if (inputs.width > most_cells / table_.rows) {
    throw error_at({table_.file},
                   tr("trees need every cell in memory, and {0} rows of {1} columns are "
                      "too many. --model logistic and --model svm keep rows sparse",
                      table_.rows, inputs.width));
  }
  RawFeatures features{std::vector<size_t>(inputs.width),
                       std::vector<double>(table_.rows * inputs.width)};
  double* row = features.values.data();
  for_entries(
      raw, [&](size_t feature, double value, size_t) { row[feature] = value; },
      [&] { row += inputs.width; });
  return features;
}

Features Encoder::encode() {
  if (const auto* sparse = std::get_if<SparseRows<double>>(&table_.block))
    return schema_.raw ? Features(fill_in_zeros(*sparse)) : encode_sparse(*sparse);
  if (const auto* images = std::get_if<Images>(&table_.block))
    return encode_images(schema_.numbered.value(), table_, *images);
  return schema_.raw ? Features(keep_columns()) : encode_columns();
}

void Encoder::add_notes(Notes& notes) const {
  note_doubtful_header(schema_, table_, notes);
  for (const auto& [input, levels] : levels_) {
    const Text title = table_.title(match_.inputs[input]);
    levels.note_likenesses(table_.file, title, notes);
    if (levels.unknown().rows == 0) continue;
    const Text examples = quote_list(levels.unknown().examples);
    const size_t known = schema_.level_count(input);
    notes.push_back(
        known < RawFeatures::most_levels
            ? tr("{0}: in {1:row|rows}, {2} is a category that the model never saw: {3}",
                 table_.file, levels.unknown().rows, title, examples)
            : tr("{0}: in {1:row|rows}, {2} is none of the {3} categories that the model tells "
                 "apart: {4}",
                 table_.file, levels.unknown().rows, title, known, examples));
  }
  if (ignored_entries_ == 0) return;
  const NumberedInputs& inputs = schema_.numbered.value();
  notes.push_back(tr("{0}: ignored {1:value|values} outside the model's indices, {2} to {3}",
                     table_.file, ignored_entries_, inputs.first_index,
                     inputs.first_index + inputs.width - 1));
}

Features encode(const Schema& schema, const Table& table, const ColumnMatch& match, Notes& notes) {
  Encoder encoder(schema, table, match);
  Features features = encoder.encode();
  Notes own;
  encoder.add_notes(own);
  pool_notes(*table.ranks, own, notes);
  return features;
}

}  // namespace workings
