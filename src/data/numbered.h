#pragma once

#include "data/schema.h"
#include "data/table.h"

// The inputs of a table's block: LIBSVM features or pixels.
namespace workings {

// Their number and first index, with no scaling yet.
NumberedInputs numbered_inputs_of(const Table& table);

// By default, sparse rows are not scaled and pixels are divided by 255.
void fit_numbered(NumberedInputs& inputs, const Table& table, const Rows& rows,
                  std::optional<Scale> scale);

}  // namespace workings
