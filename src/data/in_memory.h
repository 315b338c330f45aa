#pragma once

#include "data/schema.h"
#include "data/table.h"

// Rows that a program holds, and no file.
namespace workings {

// With a column for each of the model's inputs, still empty. `name` stands for the file in
// messages.
Table table_for(const Schema& schema, const std::string& name);

// The quick way to features, for a model with no categories: `rows` lie one after another. Empty
// if one needs a table's care, because it is too large, may be listed in --missing, or is missing
// and cannot be filled in.
template <class Number>
std::optional<Features> encode_numbers(const Schema& schema, std::span<const Number> rows);
// The same into rows that exist, for a model that is not of trees. False in place of empty.
template <class Number>
bool encode_rows(const Schema& schema, const Number* from, View features);

}  // namespace workings
