#include "features/arrays.h"

#include <algorithm>

#include "features/each_column.h"
#include "features/encode.h"
#include "features/in_memory.h"
#include "features/out_of_range.h"

namespace workings {
namespace {

size_t length_of(NumberView cells) { return cells.size(); }
size_t length_of(const CodedCells& cells) { return cells.codes.size(); }

template <class Number>
std::pair<size_t, size_t> shape_of(const DenseArray<Number>& rows) {
  return {rows.rows, rows.cols};
}
std::pair<size_t, size_t> shape_of(const SparseArray& rows) {
  return {rows.starts.size() - 1, rows.cols};
}
std::pair<size_t, size_t> shape_of(const ColumnArrays& columns) {
  return {std::visit([](const auto& cells) { return length_of(cells); }, columns.at(0)),
          columns.size()};
}

void add_cells(NumberView cells, Column& column) { column.borrow(cells); }
void add_cells(const CodedCells& cells, Column& column) {
  std::vector<std::string> texts;
  for (const std::string& text : cells.texts) texts.push_back(as_text_cell(trimmed_cell(text)));
  column.borrow(cells.codes, texts);
}

template <class Number>
void add_rows(const DenseArray<Number>& rows, size_t, Table& table) {
  Notes none;
  for_each_column(rows.cols, rows.rows, none, [&](size_t c, Notes&) {
    table.columns[c].borrow({rows.values.data() + c, rows.rows, rows.cols});
  });
}

void add_rows(const ColumnArrays& columns, size_t, Table& table) {
  Notes none;
  for_each_column(columns.size(), table.rows, none, [&](size_t c, Notes&) {
    std::visit([&](const auto& cells) { add_cells(cells, table.columns[c]); }, columns[c]);
  });
}

void add_rows(const SparseArray& rows, size_t first_index, Table& table) {
  const auto& [starts, indices, values, width] = rows;
  SparseRows<double> sparse{.starts = {starts.data(), starts.data() + starts.size()},
                            .values = {values.data(), values.data() + values.size()},
                            .width = width + first_index};
  sparse.indices.reserve(indices.size());
  for (const int64_t index : indices)
    sparse.indices.push_back(static_cast<uint32_t>(index + first_index));
  table.columns.clear();
  table.block = std::move(sparse);
}

void require_width(const Schema& schema, const Arrays& arrays) {
  if (count_columns(arrays) == schema.input_count()) return;
  throw Error(
      tr("expected {0:value|values}, but found {1}", schema.input_count(), count_columns(arrays)));
}

}  // namespace

size_t count_rows(const Arrays& arrays) {
  return std::visit([](const auto& own) { return shape_of(own).first; }, arrays);
}

size_t count_columns(const Arrays& arrays) {
  return std::visit([](const auto& own) { return shape_of(own).second; }, arrays);
}

void release_freed_memory(const Arrays& arrays) {
  constexpr size_t min_cells = 1 << 21;
  if (count_rows(arrays) * count_columns(arrays) >= min_cells) return_free_memory();
}

void fill_table(const Arrays& arrays, size_t first_index, Table& table) {
  table.rows = count_rows(arrays);
  std::visit([&](const auto& own) { add_rows(own, first_index, table); }, arrays);
}

Table table_of(const Schema& schema, const Arrays& arrays) {
  require_width(schema, arrays);
  Table table = std::holds_alternative<SparseArray>(arrays) ? Table{arrays_name}
                                                            : table_for(schema, arrays_name);
  fill_table(arrays, schema.numbered ? schema.numbered->first_index : 0, table);
  return table;
}

Features encode(const Schema& schema, const Arrays& arrays, Notes& notes) {
  require_width(schema, arrays);
  std::optional<Features> quick;
  if (schema.is_all_numeric()) {
    if (const auto* rows = std::get_if<DenseArray<double>>(&arrays))
      quick = encode_numbers(schema, rows->values);
    if (const auto* rows = std::get_if<DenseArray<float>>(&arrays))
      quick = encode_numbers(schema, rows->values);
  }
  if (quick) return std::move(*quick);
  const Table table = table_of(schema, arrays);
  return encode_in_place(schema, table, match_columns(schema, table), notes);
}

std::vector<double> trend_offsets(const Schema& schema, const Arrays& arrays) {
  if (!schema.target.trend) return {};
  const Table table = table_of(schema, arrays);
  return trend_offsets(schema, table, {all_columns(table)});
}

void note_clipped_columns(const Schema& schema, const Arrays& arrays, Notes& notes) {
  const auto clips = [](const InputColumn& input) {
    return input.numeric_transform().clip != Bounds{};
  };
  if (std::ranges::none_of(schema.inputs, clips)) return;
  const Table table = table_of(schema, arrays);
  note_out_of_range(schema, table, {all_columns(table)}, notes);
}

}  // namespace workings
