#pragma once

#include "data/read.h"
#include "data/schema.h"

namespace workings {

// Where a table holds what a schema needs.
struct ColumnMatch {
  std::vector<size_t> inputs;  // for each input; empty if the inputs are the table's block
  std::optional<size_t> target;
};

// By name if both files have a header, else by position. The target may be there or not;
// `target` names it where the model cannot.
ColumnMatch match_columns(const Schema& schema, const Table& table,
                          const std::optional<std::string>& target = std::nullopt);

// Notes if the column that was taken for the target, by its position, holds none of the classes.
void note_doubtful_match(const Schema& schema, const Table& table, const ColumnMatch& match,
                         Notes& notes);

// The options with which to read a file for this schema.
ReadOptions read_options_for(const Schema& schema, ReadOptions options);

}  // namespace workings
