#pragma once

#include "data/records.h"
#include "data/table.h"

// Rows under a table that are no data.
namespace workings {

// By its words alone: a row of totals, or a lone word.
bool resembles_footer(Fields fields);

// Whether such a row, coming last, is out of place in this table. Sums can be checked only if the
// table `is_whole`, and not a block of a longer one.
bool is_footer(Fields fields, const Table& table, bool is_whole);

// Removes a last row that holds the sums of the others, although no word says so.
void skip_last_row_of_sums(Table& table);

}  // namespace workings
