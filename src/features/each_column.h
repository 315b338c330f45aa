#pragma once

#include "base/function_ref.h"
#include "base/text.h"

namespace workings {

// Calls `work` for each of `columns` columns of `rows` rows, in parallel if the table is large
// enough. Notes and the first error come as if the columns had been taken in order.
void for_each_column(size_t columns, size_t rows, Notes& notes,
                     FunctionRef<void(size_t column, Notes&)> work);

}  // namespace workings
