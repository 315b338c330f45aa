#pragma once

#include "features/match.h"

// Duplicate rows. They leak across a split: a model that is scored on a duplicate of a training row
// only has to memorize it.
namespace workings {

// The first of each set of rows that are equal in every column.
Rows distinct_rows(const Table& table);

// For each row, the first of its duplicates, which may be itself. Empty if there are none. Rows
// that are equal by chance, as in a table of a few categorical columns, are not duplicates.
// `targets` has a value for each row of the table, and only the `labelled` rows are compared.
Rows find_duplicates(const Schema& schema, const Table& table, const ColumnMatch& match,
                     const std::vector<double>& targets, const Rows& labelled);

}  // namespace workings
