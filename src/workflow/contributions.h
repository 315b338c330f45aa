#pragma once

#include "explain/source.h"
#include "pipeline/contributions/contributions.h"

namespace workings {

// The model's own background, or else one that summarizes this table, with a note. It is empty if
// the table has a single row.
std::optional<Background> find_background(const Pipeline& pipeline, const Table& table,
                                          const ColumnMatch& match, Notes& notes);
// The same, but it throws if there is none.
Background require_background(const Pipeline& pipeline, const Table& table,
                              const ColumnMatch& match, Notes& notes);

// The answer for a row with its reasons. It shows nothing of the cells of `hidden_inputs`.
Worksheet reasons_sheet(const Pipeline& pipeline, const Background& background,
                        const Source& source, Row row,
                        const std::vector<size_t>& hidden_inputs = {});

}  // namespace workings
