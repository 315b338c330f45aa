#pragma once

#include "data/match.h"

// Rows that stand in a table more than once. A model that is scored on a copy of one of its
// training rows only has to remember it.
namespace workings {

// The first of each set of rows that are equal in every column.
Rows distinct_rows(const Table& table);

// For each row, the first of its copies, which may be itself. Empty if there are no copies.
// Rows that are alike by chance, as in a table of a few categorical columns, are not copies.
// `targets` has a value for each row of the whole table, and only `labelled` rows are compared.
Rows find_copies(const Schema& schema, const Table& table, const ColumnMatch& match,
                 const std::vector<double>& targets, const Rows& labelled);

}  // namespace workings
