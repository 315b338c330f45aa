#include "features/encode.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.h"
#include "features/each_column.h"
#include "table/units.h"

namespace workings {
namespace {

[[noreturn, gnu::noinline]] void refuse_large_number(const Table& table, size_t row,
                                                     size_t column) {
  throw error_at(table.place(row, column), tr("this number is too large for the model"));
}

// Throws if a float cannot hold the value.
double checked_feature(double value, const Table& table, size_t row, size_t column) {
  if (!(std::abs(value) <= std::numeric_limits<float>::max()))
    refuse_large_number(table, row, column);
  return value;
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

// Calls `work(local row)` for each row. Of several errors, it throws that of the first row.
template <class Work>
void for_each_row(size_t rows, const Work& work) {
  constexpr size_t min_rows_for_threads = 2000;
  if (rows < min_rows_for_threads) {
    for (size_t local = 0; local < rows; ++local) work(local);
    return;
  }
  const size_t parts = thread_count();
  std::vector<std::exception_ptr> errors(parts);
  parallel_for(parts, [&](size_t part) {
    const Range locals = shard_range(rows, part, parts);
    try {
      for (size_t local = locals.begin; local < locals.end; ++local) work(local);
    } catch (const Error&) {
      errors[part] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

bool has_terms(const InputColumn& input) {
  return std::holds_alternative<TextTerms>(input.transform);
}

}  // namespace

// Where a transform writes its features: into a Matrix, or into the values of RawFeatures.
struct Encoder::Output {
  View dense;
  double* raw = nullptr;
  size_t width = 0;
  size_t first = 0;  // the transform's first feature
  // TextTerms take no room among the others. Their sparse rows go here, by input.
  std::map<size_t, SparseRows<float>>* terms = nullptr;

  void set(size_t local_row, size_t offset, double value) const {
    if (raw != nullptr) {
      raw[local_row * width + first + offset] = value;
    } else {
      dense(local_row, first + offset) = static_cast<float>(value);
    }
  }
};

Encoder::Encoder(const Schema& schema, const Table& table, const ColumnMatch& match, Shard shard,
                 const OutOfFold* out_of_fold)
    : schema_(schema),
      table_(table),
      match_(match),
      shard_(shard),
      out_of_fold_(out_of_fold),
      matchers_(schema.inputs.size()) {
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    if (const Categories* categories = categories_of(schema.inputs[i].transform))
      matchers_[i].emplace(*categories);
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
  static const Text remedy = tr("Correct the cell, or leave it empty");
  table_.require_numeric(match_.inputs[input], remedy, wanted, are_fractions);
  // A workbook holds a time as a plain fraction of a day.
  if (unit.empty() || unit == trained || (unit == time_unit && trained.empty() && are_fractions))
    return column;
  throw error_at({table_.file}, tr("{0} holds {1}, but the model was trained on {2}",
                                   table_.title(match_.inputs[input]), describe_unit(unit),
                                   describe_unit(trained)));
}

void Encoder::apply(const NumericTransform& numeric, size_t input, const Output& output) const {
  const Column& column = checked_numbers(input);
  for_each_row(rows(), [&](size_t local) {
    const size_t row = shard_.global_row(local);
    const double value = column.number(row);
    if (std::isnan(value) && schema_.numbered) {
      throw error_at(table_.place(row, match_.inputs[input]),
                     tr("this cell is missing, and the model has no value to impute"));
    }
    output.set(local, 0, checked_feature(numeric.apply(value), table_, row, match_.inputs[input]));
  });
}

void Encoder::apply(const Passthrough& passthrough, size_t input, const Output& output) const {
  const Column& column = checked_numbers(input);
  const Bounds inliers = passthrough.fitted.inliers;
  for_each_row(rows(), [&](size_t local) {
    const double value = column.number(shard_.global_row(local));
    if (inliers.contains(value)) output.set(local, 0, value);
  });
}

// Calls `use(local row, level)` where the level is below `count`. The rows of other shards are
// matched too, so that the notes count them.
template <class Use>
void Encoder::for_each_level(size_t input, size_t count, const Use& use) {
  LevelMatcher& matcher = matchers_[input].value();
  const Column& column = table_.columns[match_.inputs[input]];
  // An ensemble encodes a single row many times, so that must not allocate.
  if (table_.rows == 1 && shard_.is_whole()) {
    if (const size_t level = matcher.level_of(column, 0).value_or(count); level < count)
      use(0, level);
    return;
  }
  const std::vector<uint32_t> levels = matcher.levels_of(column);
  for_each_row(rows(), [&](size_t local) {
    if (const size_t level = levels[shard_.global_row(local)]; level < count) use(local, level);
  });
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

void Encoder::apply(const CalendarFeatures& calendar, size_t input, const Output& output) const {
  calendar.raw ? apply(Passthrough{calendar.days}, input, output)
               : apply(calendar.days, input, output);
  const Column& column = table_.columns[match_.inputs[input]];
  std::vector<double> values(calendar.features.size());
  for (size_t local = 0, end = rows(); local < end; ++local) {
    calendar.apply_cycles(column.number(shard_.global_row(local)), values);
    for (size_t f = 0; f < values.size(); ++f) output.set(local, 1 + f, values[f]);
  }
}

// Trees get these features as floats too, so that ONNX takes the same branches.
void Encoder::apply(const TargetEncoding& encoding, size_t input, const Output& output) {
  for (size_t local = 0, end = rows(); local < end; ++local) {
    for (size_t f = 0; f < encoding.width(); ++f) output.set(local, f, 0);
  }
  for_each_level(input, encoding.counts.size(), [&](size_t local, size_t level) {
    for (size_t f = 0; f < encoding.width(); ++f)
      output.set(local, f, static_cast<float>(encoding.feature(level, f)));
  });
}

void Encoder::apply(const TextTerms& text, size_t input, const Output& output) const {
  output.terms->emplace(input, text.tf_idf->apply(table_.columns[match_.inputs[input]]));
}

void Encoder::apply(const TextScores& text, size_t input, const Output& output) const {
  const SparseRows<float> terms = text.tf_idf->apply(table_.columns[match_.inputs[input]]);
  std::vector<float> scores(text.classes.size());
  for (size_t local = 0, end = rows(); local < end; ++local) {
    std::ranges::fill(scores, 0);
    add_text_scores(terms, shard_.global_row(local), *text.weights, scores);
    for (size_t f = 0; f < scores.size(); ++f) output.set(local, f, scores[f]);
  }
}

void Encoder::embed(size_t input, const Output& output) const {
  const InputColumn& own = schema_.inputs[input];
  const Bounds inliers = own.numeric_transform().inliers;
  const Column& column = table_.columns[match_.inputs[input]];
  const size_t first = width_of(own.transform);
  for_each_row(rows(), [&](size_t local) {
    float* features = output.dense.row(local) + output.first;
    own.embedding.apply(features[0], !inliers.contains(column.number(shard_.global_row(local))),
                        features + first);
  });
}

void Encoder::apply_input(size_t input, const Output& output) {
  if (out_of_fold_ == nullptr || !out_of_fold_->contains(input)) {
    schema_.visit_transform(input, [&](const auto& transform) { apply(transform, input, output); });
    if (!schema_.numbered && schema_.inputs[input].embedding.width() > 0) embed(input, output);
    return;
  }
  const Matrix& ready = out_of_fold_->at(input);
  for (size_t local = 0, end = rows(); local < end; ++local) {
    for (size_t f = 0; f < ready.cols(); ++f)
      output.set(local, f, ready(shard_.global_row(local), f));
  }
}

void Encoder::apply_all(Output output) {
  for (size_t i = 0; i < match_.inputs.size(); ++i) {
    apply_input(i, output);
    if (output.terms == nullptr || !output.terms->contains(i))
      output.first += schema_.input_width(i);
  }
}

SparseRows<float> Encoder::encode_with_terms() {
  std::vector<size_t> widths;
  size_t dense_width = 0;
  for (const InputColumn& input : schema_.inputs) {
    widths.push_back(input.width());
    dense_width += has_terms(input) ? 0 : widths.back();
  }
  Matrix dense(rows(), dense_width);
  std::map<size_t, SparseRows<float>> terms;
  apply_all({.dense = dense.view(), .terms = &terms});
  SparseRows<float> features{.width = schema_.width()};
  for (size_t local = 0, end = rows(); local < end; ++local) {
    for (size_t i = 0, first = 0, next_dense = 0; i < widths.size(); first += widths[i++]) {
      const auto add = [&](size_t offset, float value) {
        if (value == 0) return;
        features.indices.push_back(static_cast<uint32_t>(first + offset));
        features.values.push_back(value);
      };
      if (const auto own = terms.find(i); own != terms.end()) {
        const Range entries = own->second.entries(shard_.global_row(local));
        for (size_t e = entries.begin; e < entries.end; ++e)
          add(own->second.indices[e], own->second.values[e]);
      } else {
        for (size_t f = 0; f < widths[i]; ++f) add(f, dense(local, next_dense++));
      }
    }
    features.starts.push_back(features.indices.size());
  }
  return features;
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
  require_memory(rows(), width, sizeof(double));
  RawFeatures features;
  features.values.reserve(rows() * width);
  prefer_huge_pages(features.values.data(), rows() * width * sizeof(double));
  features.values.assign(rows() * width, NAN);
  features.levels.reserve(width);
  for (size_t i = 0; i < schema_.input_count(); ++i) {
    const bool is_ordinal =
        !schema_.numbered && std::holds_alternative<OrdinalEncoding>(schema_.inputs[i].transform);
    features.levels.insert(features.levels.end(), schema_.input_width(i),
                           is_ordinal ? schema_.level_count(i) : 0);
  }
  apply_all({.raw = features.values.data(), .width = width});
  return features;
}

ColumnFeatures Encoder::encode_columns() {
  ColumnFeatures features;
  std::vector<std::pair<size_t, uint8_t*>> ordinals;
  for (size_t i = 0; i < schema_.inputs.size(); ++i) {
    const Transform& transform = schema_.inputs[i].transform;
    const auto* passthrough = std::get_if<Passthrough>(&transform);
    const bool is_ordinal = std::holds_alternative<OrdinalEncoding>(transform);
    const size_t width = schema_.input_width(i);
    features.levels.insert(features.levels.end(), width, is_ordinal ? schema_.level_count(i) : 0);
    const bool is_unchanged = passthrough != nullptr && passthrough->fitted.inliers == Bounds{};
    if (const auto numbers = is_unchanged ? checked_numbers(i).borrowed_numbers() : std::nullopt) {
      features.columns.push_back(*numbers);
    } else if (is_ordinal) {
      const auto levels = std::make_shared<std::vector<uint8_t>>(rows());
      features.columns.emplace_back(levels->data(), rows());
      features.storage.push_back(levels);
      ordinals.emplace_back(i, levels->data());
    } else {
      require_memory(rows(), width, sizeof(double));
      const auto values = std::make_shared<std::vector<double>>(rows() * width, NAN);
      apply_input(i, {.raw = values->data(), .width = width});
      for (size_t f = 0; f < width; ++f)
        features.columns.emplace_back(values->data() + f, rows(), width);
      features.storage.push_back(values);
    }
  }
  Notes none;
  for_each_column(ordinals.size(), rows(), none, [&](size_t position, Notes&) {
    const auto [input, out] = ordinals[position];
    const size_t count = schema_.level_count(input);
    std::ranges::transform(matchers_[input].value().levels_of(table_.columns[match_.inputs[input]]),
                           out, [&](uint32_t level) { return level < count ? level : UINT8_MAX; });
  });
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
    require_memory(rows(), images.pixels, 1);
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
  if (std::ranges::any_of(schema_.inputs, has_terms)) return encode_with_terms();
  return schema_.raw ? Features(encode_raw()) : encode_dense();
}

void Encoder::add_notes(Notes& notes) const {
  note_doubtful_header(schema_, table_, notes);
  for (size_t input = 0; input < matchers_.size(); ++input) {
    if (!matchers_[input]) continue;
    const LevelMatcher& levels = matchers_[input].value();
    const Text title = table_.title(match_.inputs[input]);
    levels.note_loose_matches(table_.file, title, notes);
    if (levels.unknown().rows == 0) continue;
    const Text examples = quote_list(levels.unknown().examples);
    notes.emplace_back(NoteCode::categories,
                       tr("{0}: in {1:row|rows}, {2} is a category that the model never saw: {3}",
                          table_.file, levels.unknown().rows, title, examples));
  }
  if (ignored_entries_ == 0) return;
  const NumberedInputs& inputs = schema_.numbered.value();
  notes.emplace_back(
      NoteCode::out_of_range,
      tr("{0}: ignored {1:value|values} outside the model's indices, {2} to {3}", table_.file,
         ignored_entries_, inputs.first_index, inputs.first_index + inputs.width - 1));
}

std::vector<double> trend_offsets(const Schema& schema, const Table& table,
                                  const ColumnMatch& match) {
  const std::optional<Trend>& trend = schema.target.trend;
  if (!trend) return {};
  const Bounds inliers = schema.numeric_transform(trend->input).inliers;
  std::vector<double> offsets = table.columns[match.inputs[trend->input]].numbers();
  for (double& time : offsets) time = inliers.contains(time) ? trend->at(time) : 0;
  return offsets;
}

Features encode(const Schema& schema, const Table& table, const ColumnMatch& match, Notes& notes,
                Shard shard, const OutOfFold* out_of_fold) {
  Encoder encoder(schema, table, match, shard, out_of_fold);
  Features features = encoder.encode();
  encoder.add_notes(notes);
  return features;
}

Features encode_in_place(const Schema& schema, const Table& table, const ColumnMatch& match,
                         Notes& notes, const OutOfFold* out_of_fold) {
  Encoder encoder(schema, table, match, {}, out_of_fold);
  Features features = schema.raw && !schema.numbered ? encoder.encode_columns() : encoder.encode();
  encoder.add_notes(notes);
  return features;
}

}  // namespace workings
