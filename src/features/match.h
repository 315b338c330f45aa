#pragma once

#include "features/schema.h"
#include "table/table.h"

namespace workings {

// Where a table holds what a schema needs.
struct ColumnMatch {
  std::vector<size_t> inputs;  // for each input; empty if the inputs are the table's block
  std::optional<size_t> target;
};

// Matches by name if both files have a header, and else by position. The table need not have the
// target; `target` names its column where the schema cannot.
ColumnMatch match_columns(const Schema& schema, const Table& table,
                          const std::optional<std::string>& target = std::nullopt);

// Notes if the column that was taken for the target, by its position, holds none of the classes.
void note_doubtful_match(const Schema& schema, const Table& table, const ColumnMatch& match,
                         Notes& notes);

}  // namespace workings
