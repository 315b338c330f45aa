#include "samples.h"

#include "features/encode.h"
#include "features/in_memory.h"

namespace workings::python {
namespace {

size_t length_of(const Array<double>& cells) { return cells.size(); }
size_t length_of(const CodedCells& cells) { return cells.first.size(); }

template <class Number>
std::pair<size_t, size_t> shape_of(const Array<Number, 2>& rows) {
  return {rows.shape(0), rows.shape(1)};
}
std::pair<size_t, size_t> shape_of(const CompressedRows& rows) {
  return {std::get<0>(rows).size() - 1, std::get<3>(rows)};
}
std::pair<size_t, size_t> shape_of(const ColumnCells& columns) {
  return {std::visit([](const auto& cells) { return length_of(cells); }, columns.at(0)),
          columns.size()};
}

void add_cells(const Array<double>& cells, Column& column) {
  for (const double number : span_of(cells)) column.add(number);
}
void add_cells(const CodedCells& cells, Column& column) {
  std::vector<std::string> texts;
  for (const std::string& text : cells.second) texts.push_back(as_text_cell(trimmed_cell(text)));
  for (const int64_t code : span_of(cells.first))
    column.add(code < 0 ? std::string_view() : texts.at(code));
}

template <class Number>
void add_rows(const Array<Number, 2>& rows, size_t, Table& table) {
  const Number* cell = rows.data();
  for (size_t r = 0; r < rows.shape(0); ++r) {
    for (Column& column : table.columns) column.add(static_cast<double>(*cell++));
  }
}

void add_rows(const ColumnCells& columns, size_t, Table& table) {
  for (size_t c = 0; c < columns.size(); ++c)
    std::visit([&](const auto& cells) { add_cells(cells, table.columns[c]); }, columns[c]);
}

void add_rows(const CompressedRows& rows, size_t first_index, Table& table) {
  const auto& [starts, indices, values, width] = rows;
  SparseRows<double> sparse{.starts = {starts.data(), starts.data() + starts.size()},
                            .values = {values.data(), values.data() + values.size()},
                            .width = width + first_index};
  sparse.indices.reserve(indices.size());
  for (const int64_t index : span_of(indices))
    sparse.indices.push_back(static_cast<uint32_t>(index + first_index));
  table.columns.clear();
  table.block = std::move(sparse);
}

void require_width(const Schema& schema, const Samples& samples) {
  if (count_columns(samples) == schema.input_count()) return;
  throw Error(
      tr("expected {0:value|values}, but found {1}", schema.input_count(), count_columns(samples)));
}

}  // namespace

size_t count_rows(const Samples& samples) {
  return std::visit([](const auto& own) { return shape_of(own).first; }, samples);
}

size_t count_columns(const Samples& samples) {
  return std::visit([](const auto& own) { return shape_of(own).second; }, samples);
}

void fill_table(const Samples& samples, size_t first_index, Table& table) {
  table.rows = count_rows(samples);
  std::visit([&](const auto& own) { add_rows(own, first_index, table); }, samples);
}

Table table_of(const Schema& schema, const Samples& samples) {
  require_width(schema, samples);
  Table table = std::holds_alternative<CompressedRows>(samples) ? Table{samples_name}
                                                                : table_for(schema, samples_name);
  fill_table(samples, schema.numbered ? schema.numbered->first_index : 0, table);
  return table;
}

Features features_of(const Schema& schema, const Samples& samples, Notes& notes) {
  require_width(schema, samples);
  std::optional<Features> quick;
  if (schema.is_all_numeric()) {
    if (const auto* rows = std::get_if<Array<double, 2>>(&samples))
      quick = encode_numbers(schema, span_of(*rows));
    if (const auto* rows = std::get_if<Array<float, 2>>(&samples))
      quick = encode_numbers(schema, span_of(*rows));
  }
  if (quick) return std::move(*quick);
  const Table table = table_of(schema, samples);
  return encode(schema, table, match_columns(schema, table), notes);
}

}  // namespace workings::python
