#include "features/background.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "base/random.h"
#include "features/in_memory.h"
#include "features/levels.h"
#include "table/dates.h"

namespace workings {
namespace {

// Explaining a row takes time in proportion to the background's cells.
constexpr size_t max_background_rows = 32;
constexpr size_t max_background_cells = 1024;
// Each number is the mean of at least this many, so that it gives no single row away.
constexpr size_t min_rows_in_a_mean = 5;
constexpr size_t max_summarized_sparse_inputs = 4096;

// One at random from each stretch. Evenly spaced rows could all fall on the same weekday.
Rows rows_to_summarize(const Rows& rows, size_t inputs) {
  // The summary must stay cheap beside the quickest fits.
  const size_t most = std::clamp<size_t>(std::max((1 << 14) / inputs, rows.size() / 64), 160, 1024);
  if (rows.size() <= most) return rows;
  Random random(0, Stream::background);
  Rows some;
  for (size_t i = 0; i < most; ++i)
    some.push_back(rows[(i * rows.size() + random.below(rows.size())) / most]);
  return some;
}

// The mean of one of `parts` equal slices. A value on the border of two slices is shared between
// them, so that the slices have the same mean as the values.
double slice_mean(const std::vector<double>& sorted, size_t part, size_t parts) {
  const size_t begin = part * sorted.size();
  const size_t end = begin + sorted.size();
  const double first = sorted[begin / parts];
  double excess = 0;
  for (size_t i = begin / parts; i * parts < end; ++i) {
    const size_t share = std::min(end, (i + 1) * parts) - std::max(begin, i * parts);
    const double weight = static_cast<double>(share) / static_cast<double>(sorted.size());
    excess += weight * sorted[i] - weight * first;
  }
  return first + excess;
}

// These two fill in a column's summary in order, and give each row a score that rises in that
// order.

std::vector<double> summarize_numbers(std::vector<double> values, Bounds inliers,
                                      std::span<double> summary) {
  const auto is_missing = [&](double x) { return !inliers.contains(x) || std::isinf(x); };
  std::vector<double> sorted = values;
  std::erase_if(sorted, is_missing);
  std::ranges::sort(sorted);
  const size_t rows = values.size();
  const size_t slices = std::min((sorted.size() * summary.size() + rows / 2) / rows,
                                 sorted.size() / std::min(rows, min_rows_in_a_mean));
  if (slices == 0) return std::vector<double>(rows);
  // The missing cells go in the middle.
  for (size_t s = 0; s < slices; ++s)
    summary[s < slices / 2 ? s : s + summary.size() - slices] = slice_mean(sorted, s, slices);
  // Clipping keeps a few extreme rows from deciding the correlations.
  const size_t tail = sorted.size() / 50;
  for (double& x : values) {
    x = is_missing(x) ? sorted[sorted.size() / 2]
                      : std::clamp(x, sorted[tail], sorted[sorted.size() - 1 - tail]);
  }
  return values;
}

// Each level gets about its share of the places, with the commonest levels first.
std::vector<double> summarize_levels(const Categories& categories, const Column& column,
                                     const Rows& rows, std::span<double> summary) {
  LevelMatcher matcher(categories);
  const size_t missing = categories.levels.size();
  std::vector<size_t> levels;
  std::map<size_t, size_t> counts;
  for (const Row row : rows)
    ++counts[levels.emplace_back(matcher.level_of(column, row).value_or(missing))];
  std::vector<std::pair<size_t, size_t>> commonest(counts.begin(), counts.end());
  std::ranges::stable_sort(commonest, std::greater{}, &std::pair<size_t, size_t>::second);
  std::vector<size_t> sorted;
  std::map<size_t, double> middles;
  for (const auto& [level, count] : commonest) {
    middles[level] = static_cast<double>(sorted.size()) + static_cast<double>(count) / 2;
    sorted.insert(sorted.end(), count, level);
  }
  const size_t places = summary.size();
  for (size_t s = 0; s < places; ++s) {
    const size_t level = sorted[places == 1 ? 0 : (2 * s + 1) * sorted.size() / (2 * places)];
    if (level != missing) summary[s] = static_cast<double>(level);
  }
  std::vector<double> scores;
  for (const size_t level : levels) scores.push_back(middles[level]);
  return scores;
}

// Deals the columns' summaries out to rows, so that they correlate as the real columns do (Iman and
// Conover, 1982). Each new row is guided by a sum of all the real rows, with random signs. Such
// sums have the real rows' correlations, and resemble none of them.
class Dealer {
 public:
  explicit Dealer(size_t real_rows) : signs_(real_rows) {
    Random random(0, Stream::background, 1);
    for (Guides& signs : signs_) {
      const uint64_t bits = random.bits();
      for (size_t s = 0; s < signs.size(); ++s) signs[s] = static_cast<double>(bits >> s & 1) - 0.5;
    }
  }

  void deal(const std::vector<double>& scores, std::span<double> summary) const {
    const double mean = Moments::of(scores).mean();
    Guides guides{};
    for (size_t r = 0; r < scores.size(); ++r) {
      const double centred = scores[r] - mean;
      for (size_t s = 0; s < guides.size(); ++s) guides[s] += signs_[r][s] * centred;
    }
    if (!std::ranges::all_of(guides, [](double x) { return std::isfinite(x); })) return;
    Rows order = all_rows(summary.size());
    std::ranges::stable_sort(order, {}, [&](Row s) { return guides[s]; });
    const std::vector<double> in_order(summary.begin(), summary.end());
    for (size_t rank = 0; rank < order.size(); ++rank) summary[order[rank]] = in_order[rank];
  }

 private:
  using Guides = std::array<double, max_background_rows>;

  std::vector<Guides> signs_;
};

// The rest of this namespace copies a few rows out of a program's arrays, since making a table of
// them all would take longer than many a fit.

template <class Number>
void add_sampled_rows(const DenseArray<Number>& array, const Rows& rows, Table& table) {
  for (size_t c = 0; c < array.cols; ++c) {
    for (const Row row : rows) table.columns[c].add(static_cast<double>(array.row(row)[c]));
  }
}

void add_sampled_cell(NumberView cells, Row row, Column& column) { column.add(cells[row]); }
void add_sampled_cell(const CodedCells& cells, Row row, Column& column) {
  const double code = cells.codes[row];
  column.add(code >= 0 ? as_text_cell(trimmed_cell(cells.texts[static_cast<size_t>(code)])) : "");
}

void add_sampled_rows(const ColumnArrays& columns, const Rows& rows, Table& table) {
  for (size_t c = 0; c < columns.size(); ++c) {
    for (const Row row : rows)
      std::visit([&](const auto& cells) { add_sampled_cell(cells, row, table.columns[c]); },
                 columns[c]);
  }
}

void add_sampled_rows(const SparseArray& array, const Rows& rows, Table& table) {
  std::vector<double> cells(array.cols);
  for (const Row row : rows) {
    std::ranges::fill(cells, 0);
    for (int64_t e = array.starts[row]; e < array.starts[row + 1]; ++e)
      cells[array.indices[e]] = array.values[e];
    for (size_t c = 0; c < array.cols; ++c) table.columns[c].add(cells[c]);
  }
}

}  // namespace

double input_number(const Schema& schema, const Table& table, const ColumnMatch& match,
                    size_t input, Row row) {
  if (const auto* images = std::get_if<Images>(&table.block))
    return (*images->bytes)[row * images->pixels + input];
  const auto* sparse = std::get_if<SparseRows<double>>(&table.block);
  if (sparse == nullptr) return table.columns[match.inputs[input]].number(row);
  const size_t index = input + schema.numbered.value().first_index;
  const auto indices =
      std::span(sparse->indices).subspan(sparse->starts[row], sparse->entries(row).size());
  const auto found = std::ranges::lower_bound(indices, index);
  return found != indices.end() && *found == index
             ? sparse->values[sparse->starts[row] + (found - indices.begin())]
             : 0;
}

std::optional<Background> summarize(const Schema& schema, const Table& table,
                                    const ColumnMatch& match, const Rows& rows) {
  const size_t inputs = schema.input_count();
  if (std::holds_alternative<SparseRows<double>>(table.block) &&
      inputs > max_summarized_sparse_inputs)
    return Background{};
  if (rows.size() < 2) return std::nullopt;
  const Rows some = rows_to_summarize(rows, inputs);
  Background background{
      std::clamp<size_t>(std::min(max_background_cells / inputs, some.size() / min_rows_in_a_mean),
                         1, max_background_rows)};
  background.values.assign(inputs * background.rows, NAN);
  const Dealer dealer(some.size());
  parallel_queue(inputs, [&](size_t i, size_t) {
    const auto summary = std::span(background.values).subspan(i * background.rows, background.rows);
    if (schema.is_numeric(i)) {
      std::vector<double> values;
      values.reserve(some.size());
      for (const Row row : some) values.push_back(input_number(schema, table, match, i, row));
      dealer.deal(
          summarize_numbers(std::move(values), schema.numeric_transform(i).inliers, summary),
          summary);
    } else if (const Categories* categories = categories_of(schema.inputs[i].transform)) {
      dealer.deal(summarize_levels(*categories, table.columns[match.inputs[i]], some, summary),
                  summary);
    }
  });
  return background;
}

std::optional<Background> summarize(const Schema& schema, const Arrays& arrays, const Rows& rows) {
  const size_t inputs = schema.input_count();
  if (std::holds_alternative<SparseArray>(arrays) && inputs > max_summarized_sparse_inputs)
    return Background{};
  const Rows some = rows_to_summarize(rows, inputs);
  Table table = table_for(schema, arrays_name);
  table.rows = some.size();
  std::visit([&](const auto& own) { add_sampled_rows(own, some, table); }, arrays);
  return summarize(schema, table, {all_columns(table)}, all_rows(table.rows));
}

Table table_of(const Schema& schema, const Background& background) {
  if (background.values.empty()) {
    Table zeros{.file = "background", .rows = 1};
    zeros.block = SparseRows<double>{.starts = {0, 0}};
    return zeros;
  }
  Table table = table_for(schema, "background");
  table.rows = background.rows;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Categories* categories =
        schema.numbered ? nullptr : categories_of(schema.inputs[i].transform);
    for (const double value : background.column(i)) {
      if (std::isnan(value)) {
        table.columns[i].add("");
      } else if (categories != nullptr) {
        table.columns[i].add(as_text_cell(categories->levels[static_cast<size_t>(value)]));
      } else if (!schema.numbered && schema.inputs[i].dates) {
        table.columns[i].add(format_date(value));
      } else {
        table.columns[i].add(value);
      }
    }
  }
  return table;
}

}  // namespace workings
