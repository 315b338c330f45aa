#pragma once

#include "base/error.h"
#include "base/examples.h"
#include "data/column.h"

namespace workings {

enum class TableFormat { delimited, libsvm, idx };
constexpr auto names_of(TableFormat) { return name_list("delimited", "libsvm", "idx"); }

struct Images {
  std::shared_ptr<const std::vector<uint8_t>> bytes;
  size_t pixels = 0;
  size_t width = 0;  // of a picture, in pixels
};

// A data file as it was read, before any column has a role.
struct Table {
  std::string file;
  TableFormat format = TableFormat::delimited;
  char delimiter = ',';
  bool has_header = false;
  size_t rows = 0;
  // Without a header, a column's name is its number.
  std::vector<Column> columns;
  // The features of a LIBSVM file, by its own indices, or of an IDX file. Their only column, if
  // any, is "label".
  std::variant<std::monostate, SparseRows<double>, Images> block;
  std::vector<uint32_t> lines;  // on which each row starts; empty for IDX

  bool has_block() const { return block.index() != 0; }
  Place place(size_t row, size_t column) const {
    return lines.empty() ? Place{file} : Place{file, lines[row], column + 1};
  }

  // By exact name, else by name in any letter case, else by number from 1.
  std::optional<size_t> find(std::string_view name_or_number) const;
  std::optional<size_t> find_by_name(std::string_view name) const;
  // The error lists the columns that there are.
  size_t require(std::string_view name_or_number) const;
  std::vector<std::string> names() const;
  // For messages: 'age', or "column 3" where there is no header.
  Text title(size_t column) const;
  // Throws, with its place, at the first word.
  void require_numbers(size_t column, const Text& remedy) const;
};

}  // namespace workings
