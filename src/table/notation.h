#pragma once

#include "table/table.h"

namespace workings {

// Infers how each column writes its numbers and dates: from its own cells or else from the other
// columns, if they agree. Dates that are still ambiguous then take the `usual` order, if any.
void infer_notation(Table& table, std::optional<DateOrder> usual = std::nullopt,
                    std::span<const std::string> known_units = {});

}  // namespace workings
