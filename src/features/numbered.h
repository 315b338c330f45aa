#pragma once

#include "features/schema.h"
#include "table/table.h"

// The inputs of a table's block: LIBSVM features or pixels.
namespace workings {

// Finds how many there are and their first index. They are not scaled yet.
NumberedInputs numbered_inputs_of(const Table& table);

// By default, sparse rows are not scaled and pixels are divided by 255.
void fit_numbered(NumberedInputs& inputs, const Table& table, const Rows& rows,
                  std::optional<Scale> scale);

}  // namespace workings
