#pragma once

#include "features/schema.h"
#include "module.h"
#include "table/table.h"

// The rows that Python hands over. None of this needs the GIL.
namespace workings::python {

// For each cell, the place of its text; −1 if it is missing.
using CodedCells = std::pair<Array<int64_t>, std::vector<std::string>>;
using ColumnCells = std::vector<std::variant<Array<double>, CodedCells>>;
// SciPy's indptr, indices and data, and the width.
using CompressedRows = std::tuple<Array<int64_t>, Array<int64_t>, Array<double>, size_t>;
using Samples = std::variant<Array<double, 2>, Array<float, 2>, CompressedRows, ColumnCells>;

// What stands for the file in messages.
inline constexpr const char* samples_name = "X";

size_t count_rows(const Samples& samples);
size_t count_columns(const Samples& samples);

// Into the table's columns or, if they are sparse, its block, with indices from `first_index`.
void fill_table(const Samples& samples, size_t first_index, Table& table);

// Their columns must be in the order of the schema's inputs.
Table table_of(const Schema& schema, const Samples& samples);
Features features_of(const Schema& schema, const Samples& samples, Notes& notes);

}  // namespace workings::python
