#pragma once

#include "files/records.h"
#include "table/table.h"

// Rows under a table that are not data, such as totals and remarks.
namespace workings {

// Whether the row, judged alone, looks like a row of totals or a one-cell remark.
bool resembles_footer(Fields fields);

// Whether such a row, coming last, does not fit this table. Sums can be checked only if the table
// `is_whole`, and not one block of a longer file.
bool is_footer(Fields fields, const Table& table, bool is_whole);

// Removes a last row that holds the sums of the others, although no word says so.
void skip_last_row_of_sums(Table& table);

}  // namespace workings
