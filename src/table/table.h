#pragma once

#include "base/error.h"
#include "base/examples.h"
#include "table/column.h"

namespace workings {

enum class TableFormat { delimited, libsvm, idx, npy, xlsx, xls, arff, json, parquet };
constexpr auto names_of(TableFormat) {
  return name_list("delimited", "libsvm", "idx", "npy", "xlsx", "xls", "arff", "json", "parquet");
}

struct Images {
  std::shared_ptr<const std::vector<uint8_t>> bytes;
  size_t pixels = 0;
  size_t width = 0;  // of an image, in pixels
  size_t channels = 1;
};

// A data file as it was read, before any column has a role.
struct Table {
  std::string file;
  TableFormat format = TableFormat::delimited;
  char delimiter = ',';
  std::string sheet;  // of a workbook
  bool has_header = false;
  size_t rows = 0;
  // Without a header, a column's name is its number.
  std::vector<Column> columns;
  // Inputs that are not stored as columns: the sparse rows of a LIBSVM file, by its own indices, or
  // images. The only column of such a table, if any, is "label".
  std::variant<std::monostate, SparseRows<double>, Images> block;
  std::vector<uint32_t> lines;  // where each row starts; for an array, its number
  size_t empty_rows = 0;        // that were skipped among the data
  Notes notes;
  // Under mpirun, the ranks that have each read this table. Each encodes only its shard of the
  // rows.
  const Communicator* communicator = &Communicator::self;
  bool is_aligned = false;  // whether runs of spaces and tabs split the fields

  // Every column gets a unique name, so that options and models can refer to it.
  void add_columns(const std::vector<std::string>& names,
                   const std::vector<std::string>& categorical = {}, const Notation& notation = {});
  // Counts a row that has been added. Throws if the table is outgrowing the memory.
  void add_line(size_t line, size_t cells);

  // A copy with only these rows, in this order. Errors still name their lines in the file.
  Table with_rows(const Rows& wanted) const;

  bool has_block() const { return block.index() != 0; }
  bool is_workbook() const { return format == TableFormat::xlsx || format == TableFormat::xls; }
  Text delimiter_name() const;
  // Every column keeps its cells' text for at least this many rows: fewer, the wider the table.
  size_t dictionary_rows() const;
  bool has_images() const { return std::holds_alternative<Images>(block); }
  // Whether a column is unnamed and empty, as a delimiter at the end of each line makes one. Under
  // a header, it may hold a few remarks.
  bool is_spare(size_t column) const;
  Place place(size_t row, size_t column) const {
    return lines.empty() ? Place{file} : Place{file, lines[row], column + 1};
  }

  // For messages: "line 7", or "row 6" for rows that came from no file.
  Text row_title(size_t row) const {
    const bool has_lines = !lines.empty() && lines[row] > 0 && format != TableFormat::npy;
    return has_lines ? tr("line {0}", lines[row]) : tr("row {0}", row + 1);
  }

  // Finds a column by its exact name, else by the only name that matches loosely, else by its
  // number from 1.
  std::optional<size_t> find(std::string_view name_or_number) const;
  std::optional<size_t> find_by_name(std::string_view name) const;
  // The error lists the columns that there are.
  size_t require(std::string_view name_or_number) const;
  std::vector<std::string> names() const;
  // For messages: 'age', or "column 3" where there is no header.
  Text title(size_t column) const;
  // Throws at the first cell that is neither missing nor of the `wanted` kind, with its place.
  void require_numeric(size_t column, const Text& remedy, CellKind wanted = CellKind::number,
                       bool takes_booleans = false) const;
};

// The indices 0, 1, 2…
std::vector<size_t> all_columns(const Table& table);

// Why a cell is not of the `wanted` kind.
Text describe_invalid_cell(const Column& column, size_t row, CellKind wanted);

}  // namespace workings
