#pragma once

#include "features/schema.h"
#include "table/table.h"

// Features for rows that a program passes in memory.
namespace workings {

// An empty table with a column for each of the model's inputs. `name` stands for the file in
// messages.
Table table_for(const Schema& schema, const std::string& name);

// The fast path for a schema whose inputs are all numeric; `rows` is row-major. Empty if the rows
// must go through a Table instead, because a value is too large, may be listed in --missing, or is
// missing and cannot be imputed. The features may borrow `rows`.
template <class Number>
std::optional<Features> encode_numbers(const Schema& schema, std::span<const Number> rows);
// The same into existing rows, without allocating, for a schema that is not raw. Returns false
// where encode_numbers would be empty.
template <class Number>
bool encode_rows(const Schema& schema, const Number* from, View features);

}  // namespace workings
