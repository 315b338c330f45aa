#include "features/encode.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.h"

#include "table/units.h"

namespace workings {
namespace {

// Throws if a float cannot hold the value.
double checked_feature(double value, const Table& table, size_t row, size_t column) {
  if (std::abs(value) <= std::numeric_limits<float>::max()) return value;
  throw error_at(table.place(row, column), tr("this number is too large for the model"));
}

// The model has no column names to confirm the guess, and a wrong one would silently lose a row.
void note_doubtful_header(const Schema& schema, const Table& table, Notes& notes) {
  const auto is_number = [](const Column& column) {
    return read_cell(column.name()).kind == CellKind::number;
  };
  if (table.has_header && !schema.had_header && std::ranges::any_of(table.columns, is_number)) {
    notes.emplace_back(
        NoteCode::reading,
        tr("{0}: the first row is taken as a header; if it is data, pass --no-header", table.file));
  }
}

}  // namespace

// Where a transform writes its features: into a Matrix, or into the values of RawFeatures.
struct Encoder::Output {
  View dense;
  double* raw = nullptr;
  size_t width = 0;
  size_t first = 0;  // the transform's first feature

  void set(size_t local_row, size_t offset, double value) const {
    if (raw != nullptr) {
      raw[local_row * width + first + offset] = value;
    } else {
      dense(local_row, first + offset) = static_cast<float>(value);
    }
  }
};

Encoder::Encoder(const Schema& schema, const Table& table, const ColumnMatch& match, Shard shard)
    : schema_(schema), table_(table), match_(match), shard_(shard) {
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    if (const Categories* categories = categories_of(schema.inputs[i].transform))
      matchers_.emplace(i, *categories);
  }
}

// The input's column. Throws unless it holds numbers or dates in the unit of the training file.
const Column& Encoder::checked_numbers(size_t input) const {
  // Python gives a model its booleans as 0 and 1, and a file spells them True and False.
  const Bounds range = schema_.numeric_transform(input).range.value_or(Bounds{0, 1});
  const CellKind wanted = schema_.numbered ? CellKind::number : schema_.inputs[input].cell_kind();
  const bool are_fractions = wanted == CellKind::number && range.low >= 0 && range.high <= 1;
  const Column& column = table_.columns[match_.inputs[input]];
  const std::string& unit = column.notation().unit;
  const std::string trained = schema_.numbered ? "" : schema_.inputs[input].unit;
  // One cell in another unit makes the whole column text, so the error should name that cell.
  for (size_t row = 0; unit.empty() && !trained.empty() && row < table_.rows; ++row) {
    if (column.value(row).kind != CellKind::word ||
        read_cell(column.text(row), {.unit = trained}).kind != CellKind::word)
      continue;
    throw error_at(
        table_.place(row, match_.inputs[input]),
        tr("{0} holds {1}, but the model was trained on {2}", table_.title(match_.inputs[input]),
           quote(column.text(row)), describe_unit(trained)));
  }
  table_.require_numeric(match_.inputs[input], tr("Correct the cell, or leave it empty"), wanted,
                         are_fractions);
  // A workbook holds a time as a plain fraction of a day.
  if (unit.empty() || unit == trained || (unit == time_unit && trained.empty() && are_fractions))
    return column;
  throw error_at({table_.file}, tr("{0} holds {1}, but the model was trained on {2}",
                                   table_.title(match_.inputs[input]), describe_unit(unit),
                                   describe_unit(trained)));
}

void Encoder::apply(const NumericTransform& numeric, size_t input, const Output& output) const {
  const Column& column = checked_numbers(input);
  constexpr size_t min_rows_for_threads = 10'000;
  const size_t parts = rows() < min_rows_for_threads ? 1 : thread_count();
  parallel_for(parts, [&](size_t part) {
    const Range locals = shard_range(rows(), part, parts);
    for (size_t local = locals.begin; local < locals.end; ++local) {
      const size_t row = shard_.global_row(local);
      const double value = column.number(row);
      if (std::isnan(value) && schema_.numbered) {
        throw error_at(table_.place(row, match_.inputs[input]),
                       tr("this cell is missing, and the model has no value to impute"));
      }
      output.set(local, 0,
                 checked_feature(numeric.apply(value), table_, row, match_.inputs[input]));
    }
  });
}

void Encoder::apply(const Passthrough& passthrough, size_t input, const Output& output) const {
  const Column& column = checked_numbers(input);
  const Bounds inliers = passthrough.fitted.inliers;
  for (size_t local = 0, end = rows(); local < end; ++local) {
    const double value = column.number(shard_.global_row(local));
    if (inliers.contains(value)) output.set(local, 0, value);
  }
}

// Calls `use(local row, level)` where the level is below `count`. The rows of other shards are
// matched too, so that the notes count them.
template <class Use>
void Encoder::for_each_level(size_t input, size_t count, const Use& use) {
  LevelMatcher& matcher = matchers_.at(input);
  for (size_t row = 0; row < table_.rows; ++row) {
    const size_t level =
        matcher.level_of(table_.columns[match_.inputs[input]], row).value_or(count);
    if (level < count && shard_.holds(row)) use(shard_.local_row(row), level);
  }
}

void Encoder::apply(const OneHotEncoding& one_hot, size_t input, const Output& output) {
  for_each_level(input, one_hot.width(),
                 [&](size_t local, size_t level) { output.set(local, level, 1); });
}

void Encoder::apply(const OrdinalEncoding& ordinal, size_t input, const Output& output) {
  for_each_level(input, ordinal.categories.levels.size(), [&](size_t local, size_t level) {
    output.set(local, 0, static_cast<double>(level));
  });
}

void Encoder::apply_all(Output output) {
  for (size_t i = 0; i < match_.inputs.size(); ++i) {
    schema_.visit_transform(i, [&](const auto& transform) { apply(transform, i, output); });
    output.first += schema_.input_width(i);
  }
}

// A feature that no transform sets is 0.
Matrix Encoder::encode_dense() {
  Matrix features = large_matrix(rows(), schema_.width());
  apply_all({.dense = features.view()});
  return features;
}

// A feature that no transform sets is missing.
RawFeatures Encoder::encode_raw() {
  const size_t width = schema_.width();
  require_memory(static_cast<double>(rows() * width * sizeof(double)));
  RawFeatures features{.values = std::vector<double>(rows() * width, NAN)};
  for (size_t i = 0; i < schema_.input_count(); ++i)
    features.levels.insert(features.levels.end(), schema_.input_width(i), schema_.level_count(i));
  apply_all({.raw = features.values.data(), .width = width});
  return features;
}

ByteFeatures Encoder::encode_images(const Images& images) const {
  const NumberedInputs& inputs = schema_.numbered.value();
  if (images.pixels != inputs.width) {
    throw error_at({table_.file}, tr("each image has {0:pixel|pixels}, but the model takes {1}",
                                     images.pixels, inputs.width));
  }
  ByteFeatures features{.bytes = images.bytes};
  if (!shard_.is_whole()) {
    require_memory(static_cast<double>(rows() * images.pixels));
    std::vector<uint8_t> bytes(rows() * images.pixels);
    for (size_t local = 0; local < rows(); ++local) {
      std::copy_n(&(*images.bytes)[shard_.global_row(local) * images.pixels], images.pixels,
                  &bytes[local * images.pixels]);
    }
    features.bytes = std::make_shared<const std::vector<uint8_t>>(std::move(bytes));
  }
  for (size_t p = 0; p < images.pixels; ++p) {
    features.centres.push_back(static_cast<float>(inputs.transform(p).scaling.centre));
    features.factors.push_back(static_cast<float>(1 / inputs.transform(p).scaling.spread));
  }
  return features;
}

// Calls `use(feature, value, row, position in the line)` for each of the shard's entries that the
// model has an input for, and `end_row()` after each of the shard's rows.
template <class Use, class End>
void Encoder::for_each_entry(const SparseRows<double>& sparse, const Use& use, const End& end_row) {
  const NumberedInputs& inputs = schema_.numbered.value();
  for (size_t row = 0; row < table_.rows; ++row) {
    const bool is_held = shard_.holds(row);
    const Range entries = sparse.entries(row);
    for (size_t e = entries.begin; e < entries.end; ++e) {
      const size_t feature = sparse.indices[e] - inputs.first_index;
      if (sparse.indices[e] < inputs.first_index || feature >= inputs.width) {
        ++ignored_entries_;
      } else if (is_held) {
        use(feature, sparse.values[e], row, e - entries.begin + 1);
      }
    }
    if (is_held) end_row();
  }
}

SparseRows<float> Encoder::encode_sparse(const SparseRows<double>& sparse) {
  const NumberedInputs& inputs = schema_.numbered.value();
  for (const NumericTransform& transform : inputs.transforms) {
    if (transform.scaling.centre == 0 && transform.only_scales()) continue;
    throw error_at({table_.file},
                   tr("the model centres its inputs, so it cannot take sparse rows"));
  }
  SparseRows<float> features{.width = inputs.width};
  features.indices.reserve(sparse.indices.size() / shard_.count);
  features.values.reserve(sparse.values.size() / shard_.count);
  for_each_entry(
      sparse,
      [&](size_t feature, double value, size_t row, size_t position) {
        features.indices.push_back(static_cast<uint32_t>(feature));
        features.values.push_back(static_cast<float>(
            checked_feature(inputs.transform(feature).apply(value), table_, row, position)));
      },
      [&] { features.starts.push_back(features.indices.size()); });
  return features;
}

RawFeatures Encoder::densify(const SparseRows<double>& sparse) {
  const NumberedInputs& inputs = schema_.numbered.value();
  constexpr size_t max_cells = size_t{1} << 28;
  if (inputs.width > max_cells / table_.rows) {
    throw error_at({table_.file},
                   tr("trees need every cell in memory, and {0} rows of {1} columns are "
                      "too many. --model logistic and --model svm keep rows sparse",
                      table_.rows, inputs.width));
  }
  RawFeatures features{std::vector<size_t>(inputs.width),
                       std::vector<double>(rows() * inputs.width)};
  double* row = features.values.data();
  for_each_entry(
      sparse, [&](size_t feature, double value, size_t, size_t) { row[feature] = value; },
      [&] { row += inputs.width; });
  return features;
}

Features Encoder::encode() {
  if (const auto* sparse = std::get_if<SparseRows<double>>(&table_.block))
    return schema_.raw ? Features(densify(*sparse)) : encode_sparse(*sparse);
  if (const auto* images = std::get_if<Images>(&table_.block)) return encode_images(*images);
  return schema_.raw ? Features(encode_raw()) : encode_dense();
}

void Encoder::add_notes(Notes& notes) const {
  note_doubtful_header(schema_, table_, notes);
  for (const auto& [input, levels] : matchers_) {
    const Text title = table_.title(match_.inputs[input]);
    levels.note_loose_matches(table_.file, title, notes);
    if (levels.unknown().rows == 0) continue;
    const Text examples = quote_list(levels.unknown().examples);
    const size_t known = schema_.level_count(input);
    notes.emplace_back(
        NoteCode::categories,
        known < RawFeatures::max_levels
            ? tr("{0}: in {1:row|rows}, {2} is a category that the model never saw: {3}",
                 table_.file, levels.unknown().rows, title, examples)
            : tr("{0}: in {1:row|rows}, {2} is none of the {3} categories that the model encodes: "
                 "{4}",
                 table_.file, levels.unknown().rows, title, known, examples));
  }
  if (ignored_entries_ == 0) return;
  const NumberedInputs& inputs = schema_.numbered.value();
  notes.emplace_back(
      NoteCode::out_of_range,
      tr("{0}: ignored {1:value|values} outside the model's indices, {2} to {3}", table_.file,
         ignored_entries_, inputs.first_index, inputs.first_index + inputs.width - 1));
}

Features encode(const Schema& schema, const Table& table, const ColumnMatch& match, Notes& notes,
                Shard shard) {
  Encoder encoder(schema, table, match, shard);
  Features features = encoder.encode();
  encoder.add_notes(notes);
  return features;
}

}  // namespace workings
