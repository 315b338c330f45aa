#include "features/in_memory.h"

#include <algorithm>
#include <atomic>
#include <limits>

#include "base/parallel.h"

namespace workings {
namespace {

constexpr size_t min_cells_for_threads = 1 << 16;

template <class Number>
bool has_infinity(std::span<const Number> values) {
  const size_t parts = values.size() < min_cells_for_threads ? 1 : thread_count();
  std::atomic<bool> found = false;
  parallel_for(parts, [&](size_t part) {
    const Range own = shard_range(values.size(), part, parts);
    if (std::ranges::any_of(values.subspan(own.begin, own.size()),
                            [](Number x) { return std::isinf(x); }))
      found = true;
  });
  return found;
}

template <class Number>
std::optional<Features> raw_features(const Schema& schema, std::span<const Number> rows) {
  if (has_infinity(rows)) return std::nullopt;
  const size_t width = schema.width();
  const auto keeps_all = [&](size_t c) { return schema.numeric_transform(c).inliers == Bounds{}; };
  if (std::ranges::all_of(all_rows(width), keeps_all))
    return BorrowedFeatures{rows.data(), rows.size() / width, width};
  require_memory(static_cast<double>(rows.size() * sizeof(double)));
  RawFeatures features{std::vector<size_t>(width), {rows.begin(), rows.end()}};
  for (size_t c = 0; c < features.cols(); ++c) {
    const Bounds inliers = schema.numeric_transform(c).inliers;
    for (size_t at = c; inliers != Bounds{} && at < rows.size(); at += features.cols()) {
      if (!inliers.contains(features.values[at])) features.values[at] = NAN;
    }
  }
  return features;
}

bool is_unscaled(const Schema& schema) {
  return schema.numbered && schema.numbered->transforms.size() == 1 &&
         schema.numbered->transform(0).is_identity();
}

// std::get spares the one-row path a visit for each cell.
const NumericTransform& dense_transform(const Schema& schema, size_t input) {
  return schema.numbered ? schema.numbered->transform(input)
                         : std::get<NumericTransform>(schema.inputs[input].transform);
}

bool are_finite(std::span<const float, line_floats> line) {
  unsigned finite = 0;  // counted, so that the loop has no branch
  for (const float x : line) finite += std::abs(x) <= std::numeric_limits<float>::max() ? 1 : 0;
  return finite == line_floats;
}

}  // namespace

template <class Number>
bool encode_rows(const Schema& schema, const Number* from, View features) {
  const size_t width = schema.input_count();
  if (schema.missing) return false;
  const bool copies = is_unscaled(schema);
  for (size_t r = 0; r < features.rows; ++r, from += width) {
    float* to = features.row(r);
    if (copies) std::copy_n(from, width, to);
    for (size_t c = 0, f = 0; !copies && c < width; ++c) {
      if (std::isinf(from[c]) || (std::isnan(from[c]) && schema.numbered)) return false;
      const NumericTransform& transform = dense_transform(schema, c);
      to[f++] = static_cast<float>(transform.apply(from[c]));
      if (features.cols == width) continue;
      const Embedding& embedding = schema.inputs[c].embedding;
      embedding.apply(to[f - 1], !transform.inliers.contains(from[c]), to + f);
      f += embedding.width();
    }
    for (size_t c = 0; c < features.cols; c += line_floats) {
      if (!are_finite(std::span<const float, line_floats>(to + c, line_floats))) return false;
    }
  }
  return true;
}

template bool encode_rows(const Schema&, const double*, View);

Table table_for(const Schema& schema, const std::string& name) {
  Table table{.file = name, .has_header = schema.had_header};
  Notation notation{Decimal::point, schema.date_order, false, schema.missing};
  for (const std::string& input : schema.input_names()) {
    if (!schema.numbered) notation.unit = schema.inputs[table.columns.size()].unit;
    table.columns.emplace_back(input, !schema.is_numeric(table.columns.size()), notation);
  }
  return table;
}

template <class Number>
std::optional<Features> encode_numbers(const Schema& schema, std::span<const Number> rows) {
  const size_t width = schema.input_count();
  if (schema.missing) return std::nullopt;
  if (schema.raw) return raw_features(schema, rows);
  Matrix features = large_matrix(rows.size() / width, schema.width());
  const size_t parts = rows.size() < min_cells_for_threads ? 1 : thread_count();
  std::atomic<bool> is_finite = true;
  parallel_for(parts, [&](size_t part) {
    const Range own = shard_range(features.rows(), part, parts);
    if (!encode_rows(schema, rows.data() + own.begin * width, features.view().slice(own)))
      is_finite = false;
  });
  if (!is_finite) return std::nullopt;
  return features;
}
template std::optional<Features> encode_numbers(const Schema&, std::span<const float>);
template std::optional<Features> encode_numbers(const Schema&, std::span<const double>);

}  // namespace workings
