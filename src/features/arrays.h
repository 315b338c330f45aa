#pragma once

#include <variant>

#include "features/schema.h"
#include "table/table.h"

// Rows that a program holds in arrays, as NumPy, SciPy and pandas do. All of these borrow them.
namespace workings {

template <class Number>
struct DenseArray {
  std::span<const Number> values;  // row by row
  size_t rows = 0;
  size_t cols = 0;

  std::span<const Number> row(size_t r) const { return values.subspan(r * cols, cols); }
};

// The compressed sparse row format.
struct SparseArray {
  std::span<const int64_t> starts;
  std::span<const int64_t> indices;
  std::span<const double> values;
  size_t cols = 0;
};

// A column of text. Each cell is the position of its text, or −1 if it is missing.
struct CodedCells {
  NumberView codes;
  std::span<const std::string> texts;
};
using ColumnArrays = std::vector<std::variant<NumberView, CodedCells>>;

using Arrays = std::variant<DenseArray<double>, DenseArray<float>, SparseArray, ColumnArrays>;

// What messages call the arrays, in place of a file's name.
inline constexpr const char* arrays_name = "X";

size_t count_rows(const Arrays& arrays);
size_t count_columns(const Arrays& arrays);

// Gives freed memory back to the system, if these arrays are so large that working on them will
// have left much of it with the allocator.
void release_freed_memory(const Arrays& arrays);

// Fills the table's columns, which borrow the arrays, or for sparse rows its block, whose indices
// start at `first_index`.
void fill_table(const Arrays& arrays, size_t first_index, Table& table);

// For these, the columns must be in the order of the schema's inputs.
Table table_of(const Schema& schema, const Arrays& arrays);
Features encode(const Schema& schema, const Arrays& arrays, Notes& notes);
std::vector<double> trend_offsets(const Schema& schema, const Arrays& arrays);
// Notes values outside the training range, but only for a model that clips them.
void note_clipped_columns(const Schema& schema, const Arrays& arrays, Notes& notes);

}  // namespace workings
