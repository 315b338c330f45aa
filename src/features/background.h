#pragma once

#include "features/arrays.h"
#include "features/match.h"

namespace workings {

// A few synthetic rows that stand for the training data when a prediction is explained. Each column
// is summarized on its own, and the rows are then made up, so none is a copy of a training row.
struct Background {
  size_t rows = 1;
  // Input by input: a number, or a category's level. NaN is a missing cell, as all free text is.
  // It is empty for wide sparse data, whose background is one row of zeros.
  std::vector<double> values;

  std::span<const double> column(size_t input) const {
    return values.empty() ? std::span<const double>()
                          : std::span(values).subspan(input * rows, rows);
  }
};

// Of these rows. It is empty for a single row, of which any summary would be a copy.
std::optional<Background> summarize(const Schema& schema, const Table& table,
                                    const ColumnMatch& match, const Rows& rows);
std::optional<Background> summarize(const Schema& schema, const Arrays& arrays, const Rows& rows);

// With the schema's inputs as its columns, in order.
Table table_of(const Schema& schema, const Background& background);

// The number that a table holds for an input, whether in a column or in its block.
double input_number(const Schema& schema, const Table& table, const ColumnMatch& match,
                    size_t input, Row row);

}  // namespace workings
